import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { camt, lines, stripePayouts } from '../reconcile/bank/statements.ts';
import { testInBrowser, withBrowser } from '../support/browser.ts';
import { useBackend } from '../support/suite.ts';
import { dialogOf, expectUsable, PHONE, press, see } from './browser.ts';
import { goTo, signIn, startSuite } from './suite.ts';

const backend = await useBackend();

async function open(page, screen, key) {
  await goTo(page, screen);
  await page.getByRole('link', { name: key }).first().click();
  await see(dialogOf(page), 'History');
  return dialogOf(page);
}

testInBrowser(
  'a ledger that release 1.0.0 wrote appears whole, with its resolutions and reports',
  async () => {
    const stored = JSON.parse(
      readFileSync(new URL('../reconcile/fixtures/ledger-1.0.0.json', import.meta.url)),
    );
    const redis = backend.connect({ namespace: 'stored' });
    await redis.pipeline(stored.commands);
    const suite = await startSuite(backend, { redis });
    await withBrowser(async (browser) => {
      const page = await signIn(browser, suite, 'viewer', 'viewer');
      await goTo(page, 'reconcile/shop/differences?status=all');
      await page.locator('.differences').waitFor();
      const keys = await page.locator('.differences .key').allInnerTexts();
      expect(keys.sort()).toEqual(stored.listed.map(({ key }) => key).sort());

      const { id, date, resolution } = stored.listed.find(({ status }) => status === 'resolved');
      await goTo(page, `reconcile/shop/differences/${id}`);
      await see(page, `Resolved by ${resolution.by}: ${resolution.reason}`);
      for (const screen of [`days/${date}`, `periods/${date}/${Object.keys(stored.days).at(-1)}`]) {
        await goTo(page, `reconcile/shop/${screen}`);
        await page.getByRole('link', { name: 'Open the report' }).waitFor();
        await expectUsable(page);
      }
    });
  },
);

testInBrowser('fees, pairs across days, payouts and bank lines are shown for what they are', async () => {
  const suite = await startSuite(backend);
  const { client, reconcileDay } = suite;
  const table = (...rows) => ['order_no,amount,currency,fee', ...rows, ''].join('\n');
  await client.putProfile({ profile: 'cards', compare: [], theirs: { fees: { rate: '2%' } } });
  await reconcileDay('cards', '2027-01-11', {
    ours: 'order_no,amount,currency\nF1,100.00,USD\nP1,50.00,USD\n',
    theirs: table('F1,100.00,USD,3.50'),
  });
  await reconcileDay('cards', '2027-01-12', {
    ours: 'order_no,amount,currency\n',
    theirs: table('P1,45.00,USD,0.90'),
  });

  await client.putProfile({ profile: 'bank', match: 'payouts' });
  await reconcileDay('bank', '2027-01-11', {
    ours: stripePayouts([
      ...['po_1', 'po_2'].map((id) => ({ id, cents: 7000, date: '2027-01-11' })),
      { id: 'po_3', cents: 1200, date: '2027-01-12' },
    ]),
    theirs: camt(lines('70.00 STRIPE PAYMENTS / -900.00 Rent / 12.00 Credit'), {
      date: '2027-01-11',
      opening: 100_000,
    }),
  });

  await withBrowser(async (browser) => {
    const page = await signIn(browser, suite, 'resolver', 'resolver', { viewport: PHONE });
    const fee = await open(page, 'reconcile/cards/differences?kind=fee', 'F1');
    await see(fee, 'Contract');
    expect(await fee.locator('mark').allInnerTexts()).toEqual(['USD 2.00', 'USD 3.50']);

    const pair = await open(page, 'reconcile/cards/differences', 'P1');
    expect(await pair.locator('mark').allInnerTexts()).toEqual(['USD 50.00', 'USD 45.00']);

    await see(await open(page, 'reconcile/bank/differences?status=cleared', 'Rent'), 'is set apart');
    await see(await open(page, 'reconcile/bank/differences?status=all', 'po_1'), 'Payout');
    const line = await open(page, 'reconcile/bank/differences?status=all', 'STRIPE PAYMENTS');
    await see(line, 'It could belong to');
    await expectUsable(page);
    await press(line.getByRole('listitem').filter({ hasText: 'po_2' }), 'Match with this');
    await page.getByLabel('Reason').fill('The provider confirmed it');
    await press(dialogOf(page), 'Match');
    await see(page, 'Matched 2 records.');

    // This line was set apart, because it was booked before its payout's day.
    await goTo(page, 'reconcile/bank/differences?status=all&q=12.00');
    await page.reload();
    for (const key of ['po_3', 'Credit']) await page.getByRole('checkbox', { name: key }).check();
    await press(page, 'Match');
    await page.getByLabel('Reason').fill('It came early');
    await press(dialogOf(page), 'Match');
    await page.getByRole('row', { name: /Credit.*Resolved/ }).waitFor();
  });
});

testInBrowser("a day says what was not compared, in its reader's language", async () => {
  const suite = await startSuite(backend);
  await suite.client.putProfile({ profile: 'unchecked' });
  await suite.reconcileDay('unchecked', '2027-01-11', {
    ours: 'order_no,amount,ccy\nA1,10.00,EUR\n',
    theirs: 'order_no,amount,currency\nA1,10.00,USD\n',
  });
  await withBrowser(async (browser) => {
    const page = await signIn(browser, suite, 'reader', 'viewer', { viewport: PHONE });
    await goTo(page, 'reconcile/unchecked/days/2027-01-11');
    await see(page, 'The column "ccy" probably holds it');
    await expectUsable(page);
    await press(page, '中文');
    await see(page, '它很可能在 "ccy" 这一列');
  });
});
