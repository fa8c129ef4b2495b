import { createRequire } from 'node:module';

// Its ES build does not load under Node.
const { newEnforcer, newModelFromString, StringAdapter } = createRequire(import.meta.url)('casbin');

/** One of Casbin's RBAC models. `wildcards` matches objects with keyMatch. */
export function modelText({ domains = false, effects = false, wildcards = false } = {}) {
  const [dom, inDomain] = domains ? ['dom, ', ', r.dom'] : ['', ''];
  return `
[request_definition]
r = sub, ${dom}obj, act
[policy_definition]
p = sub, ${dom}obj, act${effects ? ', eft' : ''}
[role_definition]
g = _, _${domains ? ', _' : ''}
[policy_effect]
e = some(where (p.eft == allow))${effects ? ' && !some(where (p.eft == deny))' : ''}
[matchers]
m = g(r.sub, p.sub${inDomain})${domains ? ' && r.dom == p.dom' : ''} && ${wildcards ? 'keyMatch(r.obj, p.obj)' : 'r.obj == p.obj'} && r.act == p.act`;
}

export const openCasbin = (model, policy) =>
  newEnforcer(newModelFromString(modelText(model)), ...(policy ? [new StringAdapter(policy)] : []));
