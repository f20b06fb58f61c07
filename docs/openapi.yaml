openapi: 3.1.0
info:
  title: Paydesk
  version: 0.1.0
  description: Amounts are ISO 4217 minor units, times are RFC 3339 in UTC, and unknown is null. Answers may gain fields.
  license: {name: GPL-3.0-or-later, identifier: GPL-3.0-or-later}
servers:
  - url: http://127.0.0.1:8470
security:
  - token: []
paths:
  /webhooks/{provider}:
    post:
      operationId: receiveWebhook
      summary: Take a provider's signed event
      description: Stripe signs in Stripe-Signature, Apple in the body, and Google in Authorization.
      security: []
      parameters: [$ref: '#/components/parameters/provider']
      requestBody:
        required: true
        content: {application/json: {schema: {type: object}}}
      responses:
        '200':
          description: It is durable
          content:
            application/json:
              schema:
                type: object
                required: [verdict]
                properties:
                  verdict: {enum: [applied, unchanged, stale, duplicate, informational, waiting, failed]}
        '400': {$ref: '#/components/responses/error', description: 'Not authentic, for another app, or nested too deep'}
        '404': {$ref: '#/components/responses/error', description: The provider has no section}
        '413': {$ref: '#/components/responses/error', description: Larger than 1 MiB}
        '503': {$ref: '#/components/responses/error', description: Send it again}
  /v1/checkouts:
    post:
      operationId: beginCheckout
      summary: Create and confirm a payment at Stripe
      parameters:
        - {name: Idempotency-Key, in: header, required: true, schema: {type: string, minLength: 1, maxLength: 255}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount, currency]
              additionalProperties: false
              properties:
                amount: {type: integer, minimum: 1, maximum: 999999999999}
                currency: {type: string, pattern: '^[A-Za-z]{3}$'}
                customer: {type: string, maxLength: 255, description: Stripe's id}
                payment_method: {type: string, maxLength: 255}
                return_url: {type: string, format: uri, maxLength: 2000}
                order: {type: string, maxLength: 500}
      responses:
        '200': {$ref: '#/components/responses/checkout'}
        '202': {$ref: '#/components/responses/checkout', description: The outcome is unknown. Ask again with the same key}
        '400': {$ref: '#/components/responses/error', description: 'The request is wrong, or Stripe refused it'}
        '401': {$ref: '#/components/responses/error', description: Wrong token}
        '422': {$ref: '#/components/responses/error', description: The key was first used with another body}
        '501': {$ref: '#/components/responses/error', description: There is no api_key}
        '502': {$ref: '#/components/responses/error', description: Stripe refused the api_key}
        '503': {$ref: '#/components/responses/error', description: Send it again with the same key}
  /v1/checkouts/{id}:
    get:
      operationId: getCheckout
      summary: A checkout's present state
      parameters: [$ref: '#/components/parameters/id']
      responses:
        '200': {$ref: '#/components/responses/checkout'}
        '401': {$ref: '#/components/responses/error', description: Wrong token}
        '404': {$ref: '#/components/responses/error', description: There is none}
        '501': {$ref: '#/components/responses/error', description: There is no api_key}
        '503': {$ref: '#/components/responses/error', description: The database or Stripe is away}
  /v1/payments/{provider}/{id}:
    get:
      operationId: getPayment
      summary: One payment
      parameters: [$ref: '#/components/parameters/provider', $ref: '#/components/parameters/id']
      responses:
        '200':
          description: The payment
          content: {application/json: {schema: {$ref: '#/components/schemas/Payment'}}}
        '401': {$ref: '#/components/responses/error', description: Wrong token}
        '404': {$ref: '#/components/responses/error', description: There is none}
  /v1/subscriptions/{provider}/{id}:
    get:
      operationId: getSubscription
      summary: One subscription
      parameters: [$ref: '#/components/parameters/provider', $ref: '#/components/parameters/id']
      responses:
        '200':
          description: The subscription
          content: {application/json: {schema: {$ref: '#/components/schemas/Subscription'}}}
        '401': {$ref: '#/components/responses/error', description: Wrong token}
        '404': {$ref: '#/components/responses/error', description: There is none}
  /v1/customers/{id}/access:
    get:
      operationId: getAccess
      summary: Whether a customer has access through any provider
      parameters: [$ref: '#/components/parameters/id']
      responses:
        '200':
          description: Also for a customer who is not known
          content:
            application/json:
              schema:
                allOf: [$ref: '#/components/schemas/Access']
                required: [customer, test]
                properties:
                  customer: {type: string}
                  test: {$ref: '#/components/schemas/Access'}
        '401': {$ref: '#/components/responses/error', description: Wrong token}
  /healthz:
    get:
      operationId: getHealth
      summary: Whether this node can record
      security: []
      responses:
        '200': {description: It can}
        '503': {$ref: '#/components/responses/error', description: It cannot}
  /metrics:
    get:
      operationId: getMetrics
      summary: Gauges for Prometheus
      security: []
      responses:
        '200':
          description: The text format
          content: {text/plain: {schema: {type: string}}}
        '503': {$ref: '#/components/responses/error', description: The database is away}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The configuration's api_token}
  parameters:
    provider: {name: provider, in: path, required: true, schema: {enum: [stripe, apple, google]}}
    id: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    error:
      description: The cause
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
    checkout:
      description: The checkout, and its payment's status
      content:
        application/json:
          schema:
            type: object
            required: [id, payment, state, status]
            properties:
              id: {type: string}
              payment: {$ref: '#/components/schemas/Text'}
              state: {enum: [running, stuck, fulfilled, paid, canceled, refunded, failed]}
              status: {anyOf: [$ref: '#/components/schemas/PaymentStatus', const: unknown]}
              client_secret: {type: string, description: Only while the payment is open}
              redirect_url: {type: string, description: Only while the payment is open}
              error: {type: string, description: Why there is no payment}
  schemas:
    Text: {type: [string, 'null']}
    Amount: {type: [integer, 'null']}
    Time: {type: [string, 'null'], format: date-time}
    PaymentStatus:
      enum: [pending, requires_action, authorized, failed, canceled, captured, disputed, charged_back, refunded]
    Record:
      type: object
      required: [provider, id, status, version, archived]
      properties:
        provider: {enum: [stripe, apple, google]}
        id: {type: string}
        amount: {$ref: '#/components/schemas/Amount'}
        currency: {$ref: '#/components/schemas/Text'}
        live: {type: [boolean, 'null']}
        version: {type: integer}
        last_event_at: {$ref: '#/components/schemas/Time'}
        archived: {type: boolean}
        customer: {$ref: '#/components/schemas/Text'}
        customer_name: {$ref: '#/components/schemas/Text'}
        customer_email: {$ref: '#/components/schemas/Text'}
        account: {$ref: '#/components/schemas/Text'}
        acknowledge_by: {$ref: '#/components/schemas/Time'}
        doubt: {$ref: '#/components/schemas/Text'}
        items:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              product: {$ref: '#/components/schemas/Text'}
              quantity: {type: [integer, 'null']}
              amount: {$ref: '#/components/schemas/Amount'}
              description: {$ref: '#/components/schemas/Text'}
    Payment:
      allOf: [$ref: '#/components/schemas/Record']
      properties:
        status: {$ref: '#/components/schemas/PaymentStatus'}
        amount_captured: {$ref: '#/components/schemas/Amount'}
        amount_refunded: {$ref: '#/components/schemas/Amount'}
        amount_disputed: {$ref: '#/components/schemas/Amount'}
        description: {$ref: '#/components/schemas/Text'}
        method: {$ref: '#/components/schemas/Text'}
        failure: {$ref: '#/components/schemas/Text'}
        order: {$ref: '#/components/schemas/Text'}
        subscription: {$ref: '#/components/schemas/Text'}
        invoice: {$ref: '#/components/schemas/Text'}
        created_at: {$ref: '#/components/schemas/Time'}
        settled_at: {$ref: '#/components/schemas/Time'}
    Subscription:
      allOf: [$ref: '#/components/schemas/Record']
      properties:
        status: {enum: [pending, trialing, active, grace, on_hold, paused, ended, refunded]}
        name: {type: string}
        renews: {type: [boolean, 'null']}
        has_access: {type: boolean}
        active_from: {$ref: '#/components/schemas/Time'}
        trial_ends_at: {$ref: '#/components/schemas/Time'}
        ends_at: {$ref: '#/components/schemas/Time'}
        access_until: {$ref: '#/components/schemas/Time'}
        reason: {type: string, description: Only within an answer about access}
    Access:
      type: object
      required: [has_access, reason, subscriptions, purchases]
      properties:
        has_access: {type: boolean}
        reason: {type: string}
        subscriptions: {type: array, items: {$ref: '#/components/schemas/Subscription'}}
        purchases: {type: array, items: {$ref: '#/components/schemas/Payment'}}
