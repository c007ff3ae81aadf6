metadata description = 'Tells a person when there is something to review.'

param name string
param email string
param serviceBusId string

var alerts = [
  {
    name: 'report-filed'
    description: 'A saga needs review. Open the console, or run: saga reports list'
    // The app drains this queue at once, so its length says nothing.
    metric: 'IncomingMessages'
    aggregation: 'Total'
    queue: 'exception-reports'
  }
  {
    name: 'dead-letter'
    description: 'A message was dead-lettered. If it stays there, the app or its store is down.'
    metric: 'DeadletteredMessages'
    aggregation: 'Maximum'
    queue: '*'
  }
]

resource operators 'Microsoft.Insights/actionGroups@2023-01-01' = {
  name: name
  location: 'global'
  properties: {
    enabled: true
    groupShortName: 'sagas'
    emailReceivers: [{ name: 'operators', emailAddress: email, useCommonAlertSchema: true }]
  }
}

resource rules 'Microsoft.Insights/metricAlerts@2018-03-01' = [
  for alert in alerts: {
    name: '${name}-${alert.name}'
    location: 'global'
    properties: {
      description: alert.description
      enabled: true
      severity: 1
      scopes: [serviceBusId]
      evaluationFrequency: 'PT1M'
      windowSize: 'PT5M'
      criteria: {
        'odata.type': 'Microsoft.Azure.Monitor.SingleResourceMultipleMetricCriteria'
        allOf: [
          {
            criterionType: 'StaticThresholdCriterion'
            name: alert.name
            metricNamespace: 'Microsoft.ServiceBus/namespaces'
            metricName: alert.metric
            dimensions: [{ name: 'EntityName', operator: 'Include', values: [alert.queue] }]
            timeAggregation: alert.aggregation
            operator: 'GreaterThan'
            threshold: 0
          }
        ]
      }
      actions: [{ actionGroupId: operators.id }]
    }
  }
]
