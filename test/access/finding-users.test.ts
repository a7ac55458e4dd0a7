import { expect } from 'vitest';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';

test('a user is found however the capitals of their address are typed', async ({ world }) => {
  const { id } = await addPerson(world, null, { email: 'ilgin@example.com' });
  await addPerson(world, null, { email: 'other@example.com' });
  for (const typed of ['İLGİN', 'Ilgın', ' ILGIN@ ']) {
    expect((await world.succeed('GET', `/user?q=${encodeURIComponent(typed)}`)).data, typed).toMatchObject([{ id }]);
  }
});
