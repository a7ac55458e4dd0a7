export const SAMPLE_REQUEST = `POST /webhooks HTTP/1.1
content-type: application/json
webhook-id: 019b5b0e7c1e70aa8f3d2c6b9e41a7d0
webhook-timestamp: 1766759430
webhook-signature: v1,…
teslim-event-type: order.created
teslim-delivery-id: dlv_01KDDGWZ0Y5T8R3M6QXB2HJ7NC
teslim-attempt: 1

{"id":"019b5b0e7c1e70aa8f3d2c6b9e41a7d0","type":"order.created","timestamp":"2025-12-26T14:30:30.000Z","data":{"total":145.50}}
`;
