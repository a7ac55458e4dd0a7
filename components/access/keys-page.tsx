import type { ReactNode } from 'react';
import { Keys } from './keys';

export function KeysPage(): ReactNode {
  return <Keys />;
}
