import { dirname } from 'node:path';
import { listEnv, misconfigured, optionalEnv, requiredEnv } from '../../shared/environment.ts';
import { roleFor } from './role.ts';
import type { FunctionDefinition, Service } from './service.ts';

interface Serverless {
  service: Service;
  processedInput: { commands: string[] };
  configSchemaHandler: { defineFunctionProperties(provider: string, schema: object): void };
  getProvider(name: 'aws'): {
    getStage(): string;
    naming: { getNormalizedFunctionName(name: string): string };
  };
}

const REQUIRED_SECRETS = ['REDIS_URL', 'API_KEYS'];

/** FUNCTIONS names those to deploy. Each brings its job, and `meta` always comes. */
function keepSelected(functions: Service['functions']): void {
  const selected = listEnv('FUNCTIONS');
  const unknown = selected.find((name) => !(name in functions));
  if (unknown) throw misconfigured('FUNCTIONS', `names ${unknown}, which is not a function`);
  if (selected.length === 0) return;
  for (const name of Object.keys(functions)) {
    if (name !== 'meta' && !selected.includes(name.replace(/-job$/, ''))) delete functions[name];
  }
}

function addJwtRoutes({ provider, functions }: Service, issuerUrl: string): void {
  const jwt = {
    type: 'jwt',
    identitySource: '$request.header.Authorization',
    issuerUrl,
    audience: requiredEnv('JWT_AUDIENCE'),
  };
  provider.httpApi = { ...provider.httpApi, authorizers: { jwt } };
  for (const { events, jwtRoutes = [] } of Object.values(functions)) {
    for (const [method, path] of jwtRoutes.map((route) => route.split(' '))) {
      events.push({ httpApi: { method, path, authorizer: { name: 'jwt' } } });
    }
  }
}

function vpcFromEnv(): FunctionDefinition['vpc'] {
  const [subnetIds, securityGroupIds] = [listEnv('VPC_SUBNET_IDS'), listEnv('VPC_SECURITY_GROUP_IDS')];
  if (subnetIds.length === 0 && securityGroupIds.length === 0) return undefined;
  if (subnetIds.length > 0 && securityGroupIds.length > 0) return { subnetIds, securityGroupIds };
  throw misconfigured('VPC_SUBNET_IDS', 'and VPC_SECURITY_GROUP_IDS go together');
}

/** Adds what serverless.yml cannot say by itself: secrets, optional parts, and each function's own role and package. */
export default class TallysetPlugin {
  readonly hooks = { initialize: (): void => this.#complete() };
  readonly configurationVariablesSources = {
    secret: { resolve: ({ address }: { address: string }) => ({ value: this.#secret(address) ?? null }) },
  };
  readonly #serverless: Serverless;

  constructor(serverless: Serverless) {
    this.#serverless = serverless;
    serverless.configSchemaHandler.defineFunctionProperties('aws', {
      properties: { statements: { type: 'array' }, jwtRoutes: { type: 'array' } },
    });
  }

  /** A reference that CloudFormation resolves, so that no template holds a secret. A missing key would fail the deployment. */
  #secret(key: string): string | undefined {
    if (this.#serverless.processedInput.commands[0] === 'offline') return optionalEnv(key);
    if (![...REQUIRED_SECRETS, ...listEnv('OPTIONAL_SECRETS')].includes(key)) return undefined;
    return `{{resolve:secretsmanager:tallyset/${this.#serverless.getProvider('aws').getStage()}:SecretString:${key}}}`;
  }

  #complete(): void {
    const { service } = this.#serverless;
    const { naming } = this.#serverless.getProvider('aws');
    keepSelected(service.functions);
    const issuer = optionalEnv('JWT_ISSUER');
    if (issuer) addJwtRoutes(service, issuer);

    for (const [name, definition] of Object.entries(service.functions)) {
      const role = `${naming.getNormalizedFunctionName(name)}Role`;
      definition.vpc = vpcFromEnv();
      definition.package = { patterns: ['!**', `${dirname(definition.handler)}/**`] };
      definition.role = role;
      service.resources.Resources[role] = roleFor(definition);
    }
  }
}
