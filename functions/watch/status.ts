import type { Services } from '../../shared/services.ts';
import { type Delivery, parseDelivery } from './delivery.ts';
import { deliveryKey, progressKey } from './keys.ts';
import { type Progress, parseProgress } from './progress.ts';
import type { Watch } from './watches.ts';

export interface Status {
  progress: Progress;
  delivery: Delivery;
}

export async function readStatus({ redis }: Services, watch: Watch): Promise<Status> {
  const keys = [progressKey(redis, watch.id), deliveryKey(redis, watch.id)];
  const [progress = null, delivery = null] = await redis.call<(string | null)[]>(['MGET', ...keys]);
  return { progress: parseProgress(watch, progress), delivery: parseDelivery(watch, delivery) };
}
