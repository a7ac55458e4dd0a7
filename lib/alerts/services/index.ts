import type { ChannelKind } from '@/policy/alerts/pace';
import { discord } from './discord';
import { email } from './email';
import type { Service } from './service';
import { slack } from './slack';
import { telegram } from './telegram';

export const SERVICES: Record<ChannelKind, Service> = { telegram, slack, discord, email };
