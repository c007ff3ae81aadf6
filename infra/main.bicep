metadata description = 'A function app that runs sagas, with everything that it needs, in one resource group.'

@description('Who is told when a report is filed or a message is dead-lettered.')
@minLength(3)
param alertEmail string

@description('A region that offers the Flex Consumption plan.')
param location string = resourceGroup().location

@description('The client id of an Entra app registration. When given, operators sign in and need the operator role.')
param signInClientId string = ''

@description('The value of the app role that operators hold in that registration.')
@minLength(1)
param operatorRole string = 'Saga.Operator'

@description('The most instances that each group of functions scales out to.')
@minValue(40)
@maxValue(1000)
param maximumInstanceCount int = 40

// What registerSagas() returns. The app's identity can create none of it.
var resources = loadJsonContent('resources.json')

// Most of these names must be unique in all of Azure.
var name = 'sagas${uniqueString(resourceGroup().id)}'

// Assigned by the user, so that its roles exist before the app first starts.
resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2024-11-30' = {
  name: name
  location: location
}

module storage 'modules/storage.bicep' = {
  params: { name: name, location: location, principalId: identity.properties.principalId }
}

module cosmos 'modules/cosmos.bicep' = {
  params: {
    name: name
    location: location
    principalId: identity.properties.principalId
    containers: resources.containers
  }
}

module serviceBus 'modules/service-bus.bicep' = {
  params: { name: name, location: location, principalId: identity.properties.principalId, queues: resources.queues }
}

module monitoring 'modules/monitoring.bicep' = {
  params: { name: name, location: location, principalId: identity.properties.principalId }
}

module alerts 'modules/alerts.bicep' = {
  params: { name: name, email: alertEmail, serviceBusId: serviceBus.outputs.id }
}

module app 'modules/function-app.bicep' = {
  params: {
    name: name
    location: location
    identityName: identity.name
    storageAccountName: storage.outputs.accountName
    packageContainerUrl: storage.outputs.packageContainerUrl
    cosmosEndpoint: cosmos.outputs.endpoint
    cosmosDatabase: cosmos.outputs.database
    serviceBusHost: serviceBus.outputs.host
    insightsConnection: monitoring.outputs.connection
    signInClientId: signInClientId
    operatorRole: operatorRole
    maximumInstanceCount: maximumInstanceCount
  }
}

output appName string = app.outputs.name
output appUrl string = app.outputs.url

@description('The subject of the federated credential that sign-in needs.')
output identityPrincipalId string = identity.properties.principalId
