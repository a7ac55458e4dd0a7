import { compare, type Trial } from '@/policy/simulator/compare';

addEventListener('message', ({ data }: MessageEvent<Trial>) => postMessage(compare(data)));
