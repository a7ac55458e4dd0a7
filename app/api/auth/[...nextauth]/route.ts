import type { NextRequest } from 'next/server';
import NextAuth, { type AuthOptions } from 'next-auth';

// next-auth reads a body whole, whatever its size, and nobody is signed in yet.
const MAX_BODY_BYTES = 16 * 1024;

type Route = { params: Promise<{ nextauth: string[] }> };

export function GET(request: NextRequest, route: Route): Promise<Response> {
  // Set by installAuth, in the server that hosts this bundle.
  const optionsFor = Reflect.get(globalThis, Symbol.for('teslim.authOptions')) as (headers: Headers) => AuthOptions;
  return NextAuth(request, route, optionsFor(request.headers)) as Promise<Response>;
}

export function POST(request: NextRequest, route: Route): Promise<Response> | Response {
  if (Number(request.headers.get('content-length') ?? Infinity) <= MAX_BODY_BYTES) return GET(request, route);
  const detail = `A sign-in needs a Content-Length of at most ${MAX_BODY_BYTES} bytes.`;
  return Response.json({ code: 'too_large', detail }, { status: 413 });
}
