// tsc fails on a line marked @ts-expect-error that has no error.
import type {Chart} from './types/Chart';
import type {Kinds, Size} from './types/Kinds';
import type {Parcel, ParcelEvent, ParcelEventPay} from './types/Parcel';
import type {Wide} from './types/Wide';

export function grams(parcel: Parcel): number {
  // @ts-expect-error Not every state has an item.
  parcel.data.item;
  switch (parcel.state) {
    case 'open':
      // @ts-expect-error This one does not.
      return parcel.data.item.grams;
    case 'packed_home':
    case 'packed_abroad':
      return parcel.data.item.grams;
    default:
      return parcel satisfies never;
  }
}

export function cents(e: ParcelEvent): number {
  // @ts-expect-error Not every event has them.
  e.args.cents;
  return e.event === 'pay' ? e.args.cents : 0;
}

export function size(kinds: Kinds): Size {
  if (kinds.state !== 'own') return '';
  // @ts-expect-error The pointer may be nil.
  kinds.data.inner.state;
  return kinds.data.inner ? size(kinds.data.inner) : kinds.data.size;
}

export function code(chart: Chart): string | undefined {
  if (chart.state === 'on_hold') {
    const record = chart.data.last_payment;
    return record?.state === 'paid' ? record.data.code : undefined;
  }
  // @ts-expect-error That is a state of another region.
  if (chart.state === 'open' && chart.data.payment === 'shipped') return '';
  return chart.state === 'open' ? chart.data.code : undefined;
}

export const last = (wide: Wide): 'a29' | 'b29' => wide.data.r29;

export const pay: ParcelEventPay = {cents: 1};
// @ts-expect-error An argument is missing.
export const empty: ParcelEventPay = {};
// @ts-expect-error The enum has no such value.
export const moon: Parcel = {state: 'open', version: 0, data: {zone: 'moon', cents: 0}};
