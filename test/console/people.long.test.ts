import { expect } from 'vitest';
import { HOUR_MS } from '../../shared/calendar.ts';
import { PASSWORD } from '../reconcile/people/people.ts';
import { testInBrowser, withBrowser } from '../support/browser.ts';
import { useBackend } from '../support/suite.ts';
import { dialogOf, expectUsable, openPage, press, see } from './browser.ts';
import { goTo, signIn, startSuite } from './suite.ts';

const backend = await useBackend();

testInBrowser('a person is invited, signs in again at a chat link, and is removed', async () => {
  const suite = await startSuite(backend);
  await suite.client.putProfile({ profile: 'shop' });
  await withBrowser(async (browser) => {
    const admin = await signIn(browser, suite, 'admin', 'administrator');
    async function invite(name) {
      await press(admin, 'Invite a person');
      await admin.getByLabel('Name or email').fill(name);
      await admin.getByRole('radio', { name: /^Viewer/ }).check();
      await press(admin, 'Make their link');
    }
    await goTo(admin, 'people');
    await invite('王芳');
    const link = await admin.getByLabel('Invitation link').inputValue();
    await press(admin, 'Done');

    const page = await openPage(browser);
    await page.goto(link);
    await page.getByLabel('New password').fill(PASSWORD);
    await page.getByLabel('Repeat it').fill(PASSWORD);
    await page.keyboard.press('Enter');
    await see(page, 'No day has been reconciled yet');
    expect([page.url(), await page.evaluate('document.cookie')]).toEqual([`${suite.url}/console#/`, '']);

    await invite(' 王芳');
    await see(admin, 'Someone already has this name');
    await press(admin, 'Cancel');

    suite.api.clock.advance(6 * HOUR_MS);
    const lateAdmin = await signIn(browser, suite, 'late', 'administrator');
    suite.api.clock.advance(6 * HOUR_MS);
    await page.goto(`${suite.url}/console#/reconcile/shop/days/2027-01-13`);
    await see(page, 'Your session has ended');
    await page.getByLabel('Name or email').fill('王芳');
    await page.getByLabel('Password').fill('not the password');
    await press(page, 'Sign in');
    await see(page, 'The name or the password is wrong');
    await page.getByLabel('Password').fill(PASSWORD);
    await press(page, 'Sign in');
    await see(page, 'Wednesday, January 13, 2027');
    await see(page, 'A resolver can upload it');
    expect(await page.locator('main button').count()).toBe(0);
    await expectUsable(page);

    await goTo(lateAdmin, 'people');
    await press(lateAdmin.getByRole('row', { name: /王芳/ }), 'Remove');
    await press(dialogOf(lateAdmin), 'Remove');
    await see(lateAdmin, '王芳 is removed');
    await page.getByRole('link', { name: 'Overview' }).click();
    await see(page, 'Your session has ended');
  });
});
