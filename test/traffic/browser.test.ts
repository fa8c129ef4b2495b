import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { LOOPBACK, listen } from '../../infra/local/loopback.ts';
import { testInBrowser, withBrowser } from '../support/browser.ts';
import { serve } from '../support/serve.ts';
import { useBackend } from '../support/suite.ts';
import { BASE, BROWSER, openSite, view } from './site.ts';

const backend = await useBackend();

/** The function on one loopback origin, and on another a blog whose pages load its script. */
async function startBlog(attributes = '') {
  const blog = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(`
      <script defer src="${suite.url}${BASE}/script.js?ver=1" ${attributes}></script>
      <p><b data-tallyset="site.pv"></b> <b data-tallyset="site.uv"></b> <b data-tallyset="site.ip"></b>
      <b data-tallyset="page.pv"></b> <b data-tallyset="page.pv" data-path="/first"></b></p>`),
  );
  const origin = `http://${LOOPBACK}:${await listen(blog)}`;
  const site = await openSite(backend, { origins: [origin], publicTotals: true, keepParams: ['p'] });
  const suite = await serve(site.handler);
  onTestFinished(() => Promise.all([suite.stop(), blog.close().closeAllConnections()]));
  return { site, origin };
}

// Headless Chromium's own user agent is a bot's.
const newVisitor = (browser) => browser.newPage({ userAgent: BROWSER });

const afterHit = (page, action) => Promise.all([page.waitForResponse(/\/hit$/), action()]);

test('the script is under 1 KB', async () => {
  const site = await openSite(backend);
  expect(Buffer.byteLength((await site.get(`${BASE}/script.js`, { key: null })).body)).toBeLessThan(1000);
});

testInBrowser('two visits from one browser and one from another are PV 3, UV 2, IP 1', async () => {
  const { site, origin } = await startBlog();
  await withBrowser(async (browser) => {
    const [ann, bob] = [await newVisitor(browser), await newVisitor(browser)];
    await afterHit(ann, () => ann.goto(`${origin}/first`));
    await afterHit(ann, () => ann.goto(`${origin}/first?utm_source=mail`));
    await afterHit(bob, () => bob.goto(`${origin}/second`));
    await bob.getByText('3 2 1 1 2').waitFor();
  });
  expect(await site.stats()).toMatchObject({ pv: 3, uv: 2, ip: 1 });
});

testInBrowser('single-page navigation is followed, and a site’s own id needs no cookie', async () => {
  const { site, origin } = await startBlog('data-visitor="ann"');
  await withBrowser(async (browser) => {
    const page = await newVisitor(browser);
    await afterHit(page, () => page.goto(`${origin}/first`));
    await page.evaluate('location.hash = "anchor"');
    for (const step of [
      'history.replaceState(null, "", "?tab=2")',
      'history.pushState(null, "", "/?p=7")',
      'history.back()',
      'location.hash = "/inbox"',
    ]) {
      await afterHit(page, () => page.evaluate(step));
    }
    expect(await page.context().cookies()).toEqual([]);
  });
  expect(await site.pages()).toEqual([
    { path: '/first', pv: 2 },
    { path: '/first#/inbox', pv: 1 },
    { path: '/?p=7', pv: 1 },
  ]);
  await site.send([view({ visitor: 'ann' })]);
  expect(await site.stats()).toMatchObject({ uv: 1 });
});

testInBrowser('the dashboard needs a read key, and shows markup in a path as text', async () => {
  const path = `/"><img src=x onerror=alert(1)><b>bold</b>`;
  const site = await openSite(
    backend,
    { pageUniques: true },
    { keys: { reader: { scopes: ['traffic:read'] } } },
  );
  await site.send([view({ path }), view({ path, visitor: 'bob' }), view()]);
  const suite = await serve(site.handler);
  onTestFinished(suite.stop);
  const url = `${suite.url}${BASE}/dashboard`;
  expect((await fetch(url)).status).toBe(401);

  await withBrowser(async (browser) => {
    const page = await browser.newPage({ httpCredentials: { username: '', password: 'reader' } });
    await page.goto(url);
    expect(await page.locator('.figures b').allTextContents()).toEqual(['3', '2', '1']);
    await page.getByRole('link', { name: path }).click();
    await page.getByRole('button', { name: 'Show' }).click();
    await page.waitForLoadState();
    expect(await page.locator('header p').textContent()).toContain(path);
    expect(await page.locator('.figures b').allTextContents()).toEqual(['2', '2', '1']);
    expect(await page.locator('img').count()).toBe(0);
  });
});
