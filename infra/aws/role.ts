import type { FunctionDefinition, Statement } from './service.ts';

const arn = (rest: string): object => ({ 'Fn::Sub': `arn:\${AWS::Partition}:${rest}` });

/** A role that allows what one function does and nothing else. */
export function roleFor({ name, statements = [], destinations, vpc }: FunctionDefinition): object {
  const allowed: Statement[] = [
    {
      Action: ['logs:CreateLogStream', 'logs:PutLogEvents'],
      Resource: arn(`logs:\${AWS::Region}:\${AWS::AccountId}:log-group:/aws/lambda/${name}:*`),
    },
    ...(destinations ? [{ Action: ['sqs:SendMessage'], Resource: destinations.onFailure.arn }] : []),
    ...statements,
  ];
  return {
    Type: 'AWS::IAM::Role',
    Properties: {
      AssumeRolePolicyDocument: {
        Version: '2012-10-17',
        Statement: [
          { Effect: 'Allow', Principal: { Service: 'lambda.amazonaws.com' }, Action: 'sts:AssumeRole' },
        ],
      },
      ManagedPolicyArns: vpc && [arn('iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole')],
      Policies: [
        {
          PolicyName: 'function',
          PolicyDocument: {
            Version: '2012-10-17',
            Statement: allowed.map((each) => ({ Effect: 'Allow', ...each })),
          },
        },
      ],
    },
  };
}
