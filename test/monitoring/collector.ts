import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A protobuf message's fields by number, each a list: of numbers for varints, and otherwise of bytes. */
function fieldsOf(bytes = Buffer.alloc(0)) {
  const fields = {};
  let at = 0;
  const varint = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
  };
  const take = (length) => bytes.subarray(at, (at += length));
  const read = { 0: varint, 1: () => take(8), 2: () => take(varint()), 5: () => take(4) };
  while (at < bytes.length) {
    const tag = varint();
    (fields[tag >> 3] ??= []).push(read[tag & 7]());
  }
  return fields;
}

function attributesOf(pairs = []) {
  return Object.fromEntries(
    pairs.map(fieldsOf).map(({ 1: [key], 2: [value] }) => {
      const { 1: text, 3: whole } = fieldsOf(value);
      return [String(key), text ? String(text[0]) : whole?.[0]];
    }),
  );
}

const KINDS = [null, 'internal', 'server', 'client', 'producer', 'consumer'];

// The numbers are those of OTLP's trace.proto.
function spansOf(request) {
  return fieldsOf(request)[1].flatMap((group) => {
    const { 1: resource, 2: scopes } = fieldsOf(group);
    return scopes
      .flatMap((scope) => fieldsOf(scope)[2].map(fieldsOf))
      .map((span) => ({
        traceId: span[1][0].toString('hex'),
        id: span[2][0].toString('hex'),
        traceState: span[3]?.[0].toString(),
        parentId: span[4]?.[0].toString('hex'),
        name: String(span[5][0]),
        kind: KINDS[span[6][0]],
        attributes: attributesOf(span[9]),
        failed: fieldsOf(span[15]?.[0])[3]?.[0] === 2,
        resource: attributesOf(fieldsOf(resource[0])[1]),
      }));
  });
}

/** An OTLP/HTTP collector on loopback. With `answer` null, it takes each request and never answers. */
export async function startCollector() {
  const collector = { url: '', answer: 200, requests: [], spans: [] };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    collector.requests.push({ path: request.url, headers: request.headers, body });
    if (collector.answer === 200) collector.spans.push(...spansOf(body));
    if (collector.answer) response.writeHead(collector.answer, { 'content-type': 'application/x-protobuf' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  collector.url = `http://127.0.0.1:${server.address().port}`;
  return collector;
}
