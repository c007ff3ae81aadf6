metadata description = 'The function app, on the Flex Consumption plan. It reaches everything by its identity.'

param name string
param location string
param identityName string
param storageAccountName string
param packageContainerUrl string
param cosmosEndpoint string
param cosmosDatabase string
param serviceBusHost string
param insightsConnection string
param signInClientId string
param operatorRole string
param maximumInstanceCount int

var signIn = !empty(signInClientId)

// App Service knows this name: the identity then stands in for the registration's client secret.
var assertionSetting = 'OVERRIDE_USE_MI_FIC_ASSERTION_CLIENTID'

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2024-11-30' existing = {
  name: identityName
}

var clientId = identity.properties.clientId

resource plan 'Microsoft.Web/serverfarms@2024-04-01' = {
  name: name
  location: location
  kind: 'functionapp'
  sku: { name: 'FC1', tier: 'FlexConsumption' }
  properties: { reserved: true }
}

resource app 'Microsoft.Web/sites@2024-04-01' = {
  name: name
  location: location
  kind: 'functionapp,linux'
  tags: { 'azd-service-name': 'app' }
  identity: { type: 'UserAssigned', userAssignedIdentities: { '${identity.id}': {} } }
  properties: {
    serverFarmId: plan.id
    httpsOnly: true
    functionAppConfig: {
      runtime: { name: 'node', version: '24' }
      deployment: {
        storage: {
          type: 'blobContainer'
          value: packageContainerUrl
          authentication: { type: 'UserAssignedIdentity', userAssignedIdentityResourceId: identity.id }
        }
      }
      scaleAndConcurrency: {
        instanceMemoryMB: 2048
        maximumInstanceCount: maximumInstanceCount
        // Without it a saga that wakes would wait for the platform to notice, and then for a cold start.
        alwaysReady: [{ name: 'durable', instanceCount: 1 }]
      }
    }
    siteConfig: {
      minTlsVersion: '1.2'
      appSettings: [
        { name: 'AzureWebJobsStorage__accountName', value: storageAccountName }
        { name: 'AzureWebJobsStorage__credential', value: 'managedidentity' }
        { name: 'AzureWebJobsStorage__clientId', value: clientId }
        { name: 'COSMOS_CONNECTION__accountEndpoint', value: cosmosEndpoint }
        { name: 'COSMOS_CONNECTION__clientId', value: clientId }
        { name: 'COSMOS_DATABASE', value: cosmosDatabase }
        { name: 'SERVICE_BUS__fullyQualifiedNamespace', value: serviceBusHost }
        { name: 'SERVICE_BUS__credential', value: 'managedidentity' }
        { name: 'SERVICE_BUS__clientId', value: clientId }
        { name: 'APPLICATIONINSIGHTS_CONNECTION_STRING', value: insightsConnection }
        { name: 'APPLICATIONINSIGHTS_AUTHENTICATION_STRING', value: 'ClientId=${clientId};Authorization=AAD' }
        { name: 'SAGA_OPERATOR_ROLE', value: signIn ? operatorRole : '' }
        { name: assertionSetting, value: signIn ? clientId : '' }
      ]
    }
  }
}

// Deployed either way, so that taking the client id away switches sign-in off again.
resource authentication 'Microsoft.Web/sites/config@2024-04-01' = {
  parent: app
  name: 'authsettingsV2'
  properties: signIn
    ? {
        platform: { enabled: true }
        // Health, and callers with only a key, must get through. The app asks for the role where it is needed.
        globalValidation: { requireAuthentication: false, unauthenticatedClientAction: 'AllowAnonymous' }
        identityProviders: {
          azureActiveDirectory: {
            enabled: true
            registration: {
              clientId: signInClientId
              clientSecretSettingName: assertionSetting
              openIdIssuer: '${environment().authentication.loginEndpoint}${tenant().tenantId}/v2.0'
            }
            validation: { allowedAudiences: [signInClientId, 'api://${signInClientId}'] }
          }
        }
      }
    : { platform: { enabled: false } }
}

output name string = app.name
output url string = 'https://${app.properties.defaultHostName}'
