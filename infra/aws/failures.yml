Resources:
  # Receives each job event that still failed after Lambda's retries.
  FailureQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  FailureTopic:
    Type: AWS::SNS::Topic

  FailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A Tallyset job failed. The failure queue holds its event.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - { Name: QueueName, Value: !GetAtt FailureQueue.QueueName }
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref FailureTopic]

  # A run that fails on its input ends its job normally, since a retry would not help.
  FailedRunAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A reconciliation failed. Its run names the cause.
      Namespace: Tallyset
      MetricName: Faults
      Dimensions:
        - { Name: service, Value: "${self:service}-${sls:stage}-reconcile-job" }
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref FailureTopic]

Outputs:
  FailureTopic:
    Description: Subscribe to this to hear of failed jobs
    Value: !Ref FailureTopic
