import { testDocs } from '../support/docs.ts';
import { useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';

const backend = await useBackend();

testDocs('watch', async () => {
  const api = openApi(backend);
  await api.other.call(['DEL', 'price:sku-1']);
  // The other program of the page's example.
  api.afterExample = async ({ target }) => {
    if (!target.startsWith('/v1/watches/prices')) return;
    await api.other.call(['SET', 'price:sku-1', target.endsWith('/scan') ? '12.50' : '9.90']);
  };
  return api;
});
