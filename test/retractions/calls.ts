export const idsIn = (receiver) => receiver.requests.map(({ headers }) => headers['webhook-id']);

export async function wholeList(world, path: string, limit = 250) {
  const rows = [];
  for (let page = { done: false, iterator: null, data: [] }; !page.done; rows.push(...page.data)) {
    const iterator = page.iterator ? `&iterator=${page.iterator}` : '';
    page = await world.succeed('GET', `${path}${path.includes('?') ? '&' : '?'}limit=${limit}${iterator}`);
  }
  return rows;
}

/** Runs a retraction to its end. */
export async function retract(world, filter) {
  const { id } = await world.succeed('POST', '/retraction', filter);
  await world.settle();
  return world.succeed('GET', `/retraction/${id}`);
}

export const deliveriesOf = (world, { appId }, query = '') => wholeList(world, `/app/${appId}/delivery${query}`);

export async function publishFromSql(world, appId: string, type: string, payload: unknown, eventId = null) {
  const values = [appId, type, JSON.stringify(payload), eventId];
  return (await world.ctx.db.sql('select teslim.publish($1, $2, $3, $4) as id', values))[0].id;
}
