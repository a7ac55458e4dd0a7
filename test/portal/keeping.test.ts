import { expect } from 'vitest';
import { make, statusOf } from '@/test/access/calls';
import { see, test } from '@/test/support/browser';
import { addPerson } from '@/test/support/people';
import { button } from './pages';

test.for(['Remove', 'Make read-only'])(
  '"%s" first lists what the member made, and keeps what is ticked',
  async (action, { world, portal }) => {
    const app = await world.app();
    const leaver = await addPerson(world, 'developer', { app });
    const makeToken = (name) => make(world, `/app/${app.id}/token`, { name }, leaver.as);
    const tokens = [await makeToken('Deploy script'), await makeToken('Deploy script')];
    const statusWith = ({ token }) => statusOf(world, 'GET', '/me', { token });
    await statusWith(tokens[0]);
    await make(world, `/app/${app.id}/invitation`, { email: 'new@example.com' }, leaver.as);

    const page = await portal.signIn('developer', { app, path: `/app/${app.id}/members` });
    const open = () =>
      action === 'Remove'
        ? button(page, `Remove ${leaver.email}`).click()
        : page.getByLabel(`Role of ${leaver.email}`).selectOption('read-only');
    const dialog = page.getByRole('dialog');
    await open();
    await see(dialog.getByRole('checkbox')).toHaveCount(3);
    await button(dialog, 'Cancel').click();
    await makeToken('Made meanwhile');
    await open();
    await see(dialog.getByRole('checkbox')).toHaveCount(4);
    await see(dialog.getByRole('checkbox', { name: /Keep new@example.com.*Invitation/ })).not.toBeChecked();
    await see(dialog.getByRole('checkbox', { name: `Keep Deploy script …${tokens[1].hint}` })).not.toBeChecked();
    await dialog.getByRole('checkbox', { name: /Keep Deploy script.*Last used/ }).check();
    await button(dialog, action).click();
    await see(dialog).toBeHidden();
    expect(await Promise.all(tokens.map(statusWith))).toEqual([200, 401]);
  },
);
