// Loaded into each worker, so that the receiver knows which process sent a request.
import { subscribe } from 'node:diagnostics_channel';

subscribe('undici:request:create', ({ request }) => request.addHeader('chaos-pid', String(process.pid)));
