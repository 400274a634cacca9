# Generated from infra/sections and the endpoint table by `go run ./infra/generate`. Do not edit.
AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Serac, an Apache Iceberg REST catalog with no server to run

Metadata:
  # W1030 tries each optional ARN's empty default, which conditions and rules keep from being used.
  cfn-lint: {config: {ignore_checks: [W1030]}}

Parameters:
  Administrators:
    Type: String
    Default: ""
    # A function's whole environment holds 4 KB.
    MaxLength: 1024
    AllowedPattern: "((arn:aws[a-z-]*:(iam::[0-9]{12}:(root|(user|role)(/[A-Za-z0-9_+=.@-]+)+)|sts::[0-9]{12}:(federated-user|assumed-role/[A-Za-z0-9_+=.@-]+)/[A-Za-z0-9_+=.@-]+)|client:[A-Za-z0-9][A-Za-z0-9_.-]{0,63}|(oidc|group):[ -+.-~-]*[!-+.-~-])(,(arn:aws[a-z-]*:(iam::[0-9]{12}:(root|(user|role)(/[A-Za-z0-9_+=.@-]+)+)|sts::[0-9]{12}:(federated-user|assumed-role/[A-Za-z0-9_+=.@-]+)/[A-Za-z0-9_+=.@-]+)|client:[A-Za-z0-9][A-Za-z0-9_.-]{0,63}|(oidc|group):[ -+.-~-]*[!-+.-~-]))*)?"
    ConstraintDescription: must be ARNs of IAM roles or users, client:NAME, oidc:SUBJECT or group:NAME, joined by commas without spaces
    Description: Who may do everything in the catalog, such as your IAM role's ARN, joined by commas. Everyone else needs a grant.
  BearerTokens:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Add a second endpoint, without IAM, for callers with a client credential or an OIDC token.
  TokenLifetimeMinutes:
    Type: String
    Default: "60"
    AllowedPattern: "[1-9][0-9]{0,2}|1[0-3][0-9]{2}|14[0-3][0-9]|1440"
    ConstraintDescription: must be a whole number from 1 to 1440
    Description: How long a token of Serac's own lasts.
  OidcIssuer:
    Type: String
    Default: ""
    MaxLength: 256
    AllowedPattern: "(https://[A-Za-z0-9.-]+(:[0-9]+)?(/[A-Za-z0-9_.~/-]*)?)?"
    ConstraintDescription: must be an https URL
    Description: An OpenID Connect provider whose tokens to accept. It needs BearerTokens and OidcAudience.
  OidcAudience:
    Type: String
    Default: ""
    MaxLength: 256
    Description: The audience that the provider's tokens must have.
  OidcGroupsClaim:
    Type: String
    Default: groups
    MaxLength: 128
    Description: The claim that lists a caller's groups, with dots if it is nested.
  VendCredentials:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Create a storage role for the default warehouse, to give callers keys or signatures for a table's files.
  CredentialLifetimeMinutes:
    Type: String
    Default: "60"
    # STS gives no less, and to a role that assumes another no more.
    AllowedPattern: "1[5-9]|[2-5][0-9]|60"
    ConstraintDescription: must be a whole number from 15 to 60
    Description: How long the keys to a table's files last.
  StorageRoleArns:
    Type: String
    Default: ""
    MaxLength: 2048
    AllowedPattern: "(arn:[a-z-]+:iam::[0-9]{12}:role/[A-Za-z0-9_+=.@/-]+(,arn:[a-z-]+:iam::[0-9]{12}:role/[A-Za-z0-9_+=.@/-]+)*)?"
    ConstraintDescription: must be ARNs of IAM roles, joined by commas without spaces
    Description: The storage roles of other warehouses, joined by commas. Every function that touches files may assume them.
  StageName:
    Type: String
    Default: catalog
    AllowedPattern: "[A-Za-z0-9_-]{1,128}"
    Description: The API's stage, which is the last part of the catalog's URI.
  ApiFunctionMemorySize:
    Type: Number
    Default: 1024
    MinValue: 256
    MaxValue: 10240
    Description: Memory of each API function, in MB. Lambda gives CPU in proportion.
  MaintainFunctionMemorySize:
    Type: Number
    Default: 2048
    MinValue: 1024
    MaxValue: 10240
    Description: Memory of the function that compacts and expires, in MB.
  QueueConcurrency:
    Type: Number
    Default: 2
    MinValue: 2
    MaxValue: 1000
    Description: How many calls at once read maintenance's queue, and how many the Glue mirror's. A new account has 10 in all.
  VpcEndpointIds:
    Type: String
    Default: ""
    AllowedPattern: "(vpce-[0-9a-f]+(,vpce-[0-9a-f]+)*)?"
    ConstraintDescription: must be VPC endpoint ids, joined by commas without spaces
    Description: Makes the API private to these execute-api VPC endpoints, joined by commas.
  CallerAccountIds:
    Type: String
    Default: ""
    AllowedPattern: "([0-9]{12}(,[0-9]{12})*)?"
    ConstraintDescription: must be 12-digit account ids, joined by commas without spaces
    Description: Other AWS accounts that may let their roles call the API, joined by commas.
  DomainName:
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.-]{0,253}"
    Description: A custom domain for the API. It needs DomainCertificateArn.
  DomainCertificateArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:acm:.+)?"
    Description: The custom domain's ACM certificate, in this region.
  ExistingTableName:
    Type: String
    Default: ""
    AllowedPattern: "([A-Za-z0-9_.-]{3,255})?"
    Description: A DynamoDB table to use instead of a new one. It needs ExistingTableStreamArn.
  ExistingTableStreamArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:dynamodb:.+:table/.+/stream/.+)?"
    Description: The stream of the existing table, with new images.
  ExistingBucketName:
    Type: String
    Default: ""
    AllowedPattern: "(?!.*--xa?-s3$)([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
    ConstraintDescription: must be a bucket's name, and not that of a directory bucket
    Description: An S3 bucket to use for the warehouse instead of a new one.
  ExistingEventBusName:
    Type: String
    Default: ""
    AllowedPattern: "[A-Za-z0-9_.-]{0,256}"
    Description: An event bus to use instead of a new one, such as the one that a deleted stack left for your rules.
  WarehousePrefix:
    Type: String
    Default: warehouse
    MaxLength: 128
    # It goes into IAM policies, in which "*", "?" and "$" are not text.
    AllowedPattern: "[A-Za-z0-9_-][A-Za-z0-9_.=-]*(/[A-Za-z0-9_-][A-Za-z0-9_.=-]*)*"
    ConstraintDescription: must be folders of letters, digits and _.=- with no slash at either end
    Description: The warehouse's folder in the bucket. Functions can reach no file outside it and AllowedRoots.
  AllowedRoots:
    Type: String
    Default: ""
    # Both lists go into each role's policy, which holds 10,240 characters.
    MaxLength: 512
    AllowedPattern: "(?!.*s3://[^/,]*--xa?-s3([/,]|$))(s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[A-Za-z0-9_-][A-Za-z0-9_.=-]*)*(,s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[A-Za-z0-9_-][A-Za-z0-9_.=-]*)*)*)?"
    ConstraintDescription: must be s3://bucket or s3://bucket/prefix with no slash at the end, joined by commas without spaces, and in no directory bucket
    Description: Further S3 locations that tables may lie in, joined by commas.
  AllowedRootKeyArns:
    Type: String
    Default: ""
    MaxLength: 1024
    AllowedPattern: "(arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/[A-Za-z0-9-]+(,arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/[A-Za-z0-9-]+)*)?"
    ConstraintDescription: must be ARNs of keys, not of aliases, joined by commas without spaces
    Description: The KMS keys that encrypt the files in AllowedRoots, joined by commas.
  GlueMirrorNamespaces:
    Type: String
    Default: ""
    MaxLength: 1024
    AllowedPattern: "(([A-Za-z0-9_.-]+:)?([*]|([^ ,.:*%]|%[0-9A-Fa-f]{2})+([.]([^ ,.:*%]|%[0-9A-Fa-f]{2})+)*)(,([A-Za-z0-9_.-]+:)?([*]|([^ ,.:*%]|%[0-9A-Fa-f]{2})+([.]([^ ,.:*%]|%[0-9A-Fa-f]{2})+)*))*)?"
    ConstraintDescription: must be namespaces such as sales, sales.eu, * or WAREHOUSE:sales, joined by commas without spaces
    Description: The namespaces to mirror in Glue for Athena and Redshift, joined by commas, or * for all. Empty turns the mirror off.
  KmsKeyArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/[A-Za-z0-9-]+)?"
    ConstraintDescription: must be the ARN of a key, not of an alias
    Description: A KMS key for the table, buckets, logs, bus and archive. See docs/guides/deploy.md for its policy.
  JournalRetentionDays:
    Type: Number
    Default: 90
    MinValue: 1
    MaxValue: 65535
    Description: How long the journal keeps a change, for history and replay.
  DropRetentionDays:
    Type: Number
    Default: 7
    MinValue: 1
    MaxValue: 65535
    Description: How long a dropped table or view can be restored, and its purge waits.
  EventArchiveRetentionDays:
    Type: Number
    Default: 30
    MinValue: 0
    Description: How long the bus's archive keeps an event. 0 keeps it for ever.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: How long logs are kept.
  ThrottleRateLimit:
    Type: Number
    Default: 500
    MinValue: 1
    Description: Requests a second to each route, past which the gateway answers 429.
  ThrottleBurstLimit:
    Type: Number
    Default: 1000
    MinValue: 1
    Description: Requests to each route that may come at once.
  GzipReplies:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Compress large replies for the clients that accept it.
  StreamReplies:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Stream the replies that hold table metadata, which lifts Lambda's limit of 6 MiB.
  Metrics:
    Type: String
    Default: operation
    AllowedValues: [operation, stack, "off"]
    Description: Publish latency for each operation, or once for the stack, or no API metrics at all.
  Tracing:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Send traces of the gateway and the functions to X-Ray.
  AccessLogs:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Log requests at the gateway. API Gateway must have its CloudWatch role in this account and region.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: "([^@ ]+@[^@ ]+)?"
    Description: An address to subscribe to the alarms.

Rules:
  ExistingTableNameNeedsExistingTableStreamArn:
    RuleCondition: !Not [!Equals [!Ref ExistingTableName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref ExistingTableStreamArn, ""]]
        AssertDescription: ExistingTableName needs ExistingTableStreamArn.
  ExistingTableStreamArnNeedsExistingTableName:
    RuleCondition: !Not [!Equals [!Ref ExistingTableStreamArn, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref ExistingTableName, ""]]
        AssertDescription: ExistingTableStreamArn needs ExistingTableName.
  DomainNameNeedsDomainCertificateArn:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref DomainCertificateArn, ""]]
        AssertDescription: DomainName needs DomainCertificateArn.
  AllowedRootKeyArnsNeedsAllowedRoots:
    RuleCondition: !Not [!Equals [!Ref AllowedRootKeyArns, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref AllowedRoots, ""]]
        AssertDescription: AllowedRootKeyArns needs AllowedRoots.
  OidcIssuerNeedsOidcAudience:
    RuleCondition: !Not [!Equals [!Ref OidcIssuer, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref OidcAudience, ""]]
        AssertDescription: OidcIssuer needs OidcAudience.
  OidcAudienceNeedsOidcIssuer:
    RuleCondition: !Not [!Equals [!Ref OidcAudience, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref OidcIssuer, ""]]
        AssertDescription: OidcAudience needs OidcIssuer.
  OidcIssuerNeedsBearerTokens:
    RuleCondition: !Not [!Equals [!Ref OidcIssuer, ""]]
    Assertions:
      - Assert: !Equals [!Ref BearerTokens, "true"]
        AssertDescription: OidcIssuer needs BearerTokens.
  PrivateDomainNeedsItsRegion:
    RuleCondition: !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref VpcEndpointIds, ""]]]
    Assertions:
      - Assert: !Not [!Contains [[ap-east-2, ap-southeast-6], !Ref "AWS::Region"]]
        AssertDescription: CloudFormation cannot make a private domain in this region. Leave out DomainName.

Conditions:
  TakesTokens: !Equals [!Ref BearerTokens, "true"]
  Vends: !Equals [!Ref VendCredentials, "true"]
  HasStorageRoles: !Not [!Equals [!Ref StorageRoleArns, ""]]
  CreatesTable: !Equals [!Ref ExistingTableName, ""]
  CreatesBucket: !Equals [!Ref ExistingBucketName, ""]
  CreatesBus: !Equals [!Ref ExistingEventBusName, ""]
  HasKey: !Not [!Equals [!Ref KmsKeyArn, ""]]
  HasRoots: !Not [!Equals [!Ref AllowedRoots, ""]]
  HasRootKeys: !Not [!Equals [!Ref AllowedRootKeyArns, ""]]
  IsPrivate: !Not [!Equals [!Ref VpcEndpointIds, ""]]
  HasOtherAccounts: !Not [!Equals [!Ref CallerAccountIds, ""]]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasRegionalDomain: !And [!Condition HasDomain, !Not [!Condition IsPrivate]]
  # CloudFormation lets a resource of a type that it does not know pass if the region alone rules it out.
  RegionHasPrivateDomains: !Not [!Or [!Equals [!Ref "AWS::Region", ap-east-2], !Equals [!Ref "AWS::Region", ap-southeast-6]]]
  HasPrivateDomain: !And [!Condition RegionHasPrivateDomains, !Condition HasDomain, !Condition IsPrivate]
  Streams: !Equals [!Ref StreamReplies, "true"]
  Traces: !Equals [!Ref Tracing, "true"]
  LogsAccess: !Equals [!Ref AccessLogs, "true"]
  MirrorsToGlue: !Not [!Equals [!Ref GlueMirrorNamespaces, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Architectures: [arm64]
    Handler: bootstrap
    # API Gateway waits no longer.
    Timeout: 29
    MemorySize: !Ref ApiFunctionMemorySize
    Tracing: !If [Traces, Active, PassThrough]
    LoggingConfig:
      LogGroup: !Ref FunctionLogs
    Environment:
      Variables:
        SERAC_STACK: !Ref AWS::StackName
        SERAC_DYNAMODB_TABLE: !If [CreatesTable, !Ref StoreTable, !Ref ExistingTableName]
        SERAC_WAREHOUSE: !If [CreatesBucket, !Sub "s3://${WarehouseBucket}/${WarehousePrefix}", !Sub "s3://${ExistingBucketName}/${WarehousePrefix}"]
        SERAC_ALLOW_ROOT: !Ref AllowedRoots
        SERAC_ADMINISTRATORS: !Ref Administrators
        SERAC_BEARER_TOKENS: !Ref BearerTokens
        SERAC_TOKEN_LIFETIME: !Sub ${TokenLifetimeMinutes}m
        SERAC_OIDC_ISSUER: !Ref OidcIssuer
        SERAC_OIDC_AUDIENCE: !Ref OidcAudience
        SERAC_OIDC_GROUPS_CLAIM: !Ref OidcGroupsClaim
        SERAC_STORAGE_ROLE: !If [Vends, !GetAtt StorageRole.Arn, ""]
        SERAC_CREDENTIAL_LIFETIME: !Sub ${CredentialLifetimeMinutes}m
        SERAC_JOURNAL_RETENTION_DAYS: !Ref JournalRetentionDays
        SERAC_DROP_RETENTION_DAYS: !Ref DropRetentionDays
        SERAC_METRICS: !Ref Metrics
        SERAC_GZIP: !Ref GzipReplies
        # Declared because sam local overrides only the variables that a template declares.
        # Empty, they mean AWS's own endpoints.
        AWS_ENDPOINT_URL: ""
        SERAC_CLIENT_S3_ENDPOINT: ""

Resources:
  StoreTable:
    Condition: CreatesTable
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: feed, AttributeType: S}
        - {AttributeName: feed_order, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: feed
          KeySchema:
            - {AttributeName: feed, KeyType: HASH}
            - {AttributeName: feed_order, KeyType: RANGE}
          Projection:
            ProjectionType: ALL
      StreamSpecification:
        StreamViewType: NEW_IMAGE
      TimeToLiveSpecification:
        AttributeName: expires
        Enabled: true
      PointInTimeRecoverySpecification:
        PointInTimeRecoveryEnabled: true
      SSESpecification: !If
        - HasKey
        - {SSEEnabled: true, SSEType: KMS, KMSMasterKeyId: !Ref KmsKeyArn}
        - !Ref AWS::NoValue

  WarehouseBucket:
    Condition: CreatesBucket
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - !If
            - HasKey
            - BucketKeyEnabled: true
              ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !Ref KmsKeyArn}
            - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      OwnershipControls:
        Rules:
          - ObjectOwnership: BucketOwnerEnforced
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  WarehouseBucketPolicy:
    Condition: CreatesBucket
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref WarehouseBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt WarehouseBucket.Arn, !Sub "${WarehouseBucket.Arn}/*"]
            Condition:
              Bool: {"aws:SecureTransport": "false"}

  # A REST API, because an HTTP API decodes the path and so loses a "/" in a name.
  # Its routes are OpenAPI, because SAM's Api events cannot stream on a condition
  # and cost one Lambda permission a route.
  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: !Ref StageName
      Variables:
        secret: !Sub "{{resolve:secretsmanager:${GatewaySecret}}}"
      # Without this, SAM also deploys a stage named "Stage".
      OpenApiVersion: 3.0.1
      # SAM redeploys when the definition's text changes, which a condition's value does not.
      AlwaysDeploy: true
      EndpointConfiguration:
        Type: !If [IsPrivate, PRIVATE, REGIONAL]
        VPCEndpointIds: !If [IsPrivate, !Split [",", !Ref VpcEndpointIds], !Ref "AWS::NoValue"]
      # Lets a function send gzip as base64. It stays on without GzipReplies, so
      # that no update has functions compressing behind a stage that cannot decode.
      BinaryMediaTypes: ["*~1*"]
      TracingEnabled: !If [Traces, true, false]
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !Ref ThrottleRateLimit
          ThrottlingBurstLimit: !Ref ThrottleBurstLimit
      AccessLogSetting: !If
        - LogsAccess
        - DestinationArn: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${ApiAccessLogs}
          # No error message: that of a bad signature quotes the session token.
          Format: >-
            {"request_id":"$context.requestId","time":"$context.requestTimeEpoch",
            "principal":"$context.identity.userArn","ip":"$context.identity.sourceIp",
            "method":"$context.httpMethod","route":"$context.resourcePath","status":"$context.status",
            "error":"$context.error.responseType","ms":"$context.responseLatency"}
        - !Ref AWS::NoValue
      DefinitionBody:
        openapi: 3.0.1
        info:
          title: !Ref AWS::StackName
          version: "1"
        components:
          securitySchemes:
            sigv4: {type: apiKey, name: Authorization, in: header, x-amazon-apigateway-authtype: awsSigv4}
        # Nothing here allows this account's callers: their own IAM policies must.
        x-amazon-apigateway-policy:
          Version: "2012-10-17"
          Statement:
            # Keeps the policy from being empty, so that an update always replaces it.
            - Effect: Deny
              Principal: "*"
              Action: execute-api:Invoke
              Resource: execute-api:/*
              Condition:
                Bool: {"aws:SecureTransport": "false"}
            - !If
              - IsPrivate
              - Effect: Deny
                Principal: "*"
                Action: execute-api:Invoke
                Resource: execute-api:/*
                Condition:
                  StringNotEquals: {"aws:SourceVpce": !Split [",", !Ref VpcEndpointIds]}
              - !Ref AWS::NoValue
            - !If
              - HasOtherAccounts
              - Effect: Allow
                Principal: {AWS: !Split [",", !Ref CallerAccountIds]}
                Action: execute-api:Invoke
                Resource: execute-api:/*
              - !Ref AWS::NoValue
        x-amazon-apigateway-gateway-responses:
          DEFAULT_4XX:
            statusCode: "400"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":400}}'
          BAD_REQUEST_BODY:
            statusCode: "400"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":400}}'
          BAD_REQUEST_PARAMETERS:
            statusCode: "400"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":400}}'
          UNAUTHORIZED:
            statusCode: "401"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"NotAuthorizedException","code":401}}'
          ACCESS_DENIED:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          EXPIRED_TOKEN:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          INVALID_API_KEY:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          INVALID_SIGNATURE:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          MISSING_AUTHENTICATION_TOKEN:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          WAF_FILTERED:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          RESOURCE_NOT_FOUND:
            statusCode: "404"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"NotFoundException","code":404}}'
          REQUEST_TOO_LARGE:
            statusCode: "413"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":413}}'
          UNSUPPORTED_MEDIA_TYPE:
            statusCode: "415"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":415}}'
          QUOTA_EXCEEDED:
            statusCode: "429"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"SlowDownException","code":429}}'
          THROTTLED:
            statusCode: "429"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"SlowDownException","code":429}}'
          API_CONFIGURATION_ERROR:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          AUTHORIZER_CONFIGURATION_ERROR:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          AUTHORIZER_FAILURE:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          DEFAULT_5XX:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          INTEGRATION_FAILURE:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          INTEGRATION_TIMEOUT:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
        # No integration has credentials, so callers need no right to invoke a function.
        paths:
          /management/v1/catalog/audit:
            get:
              operationId: listCatalogAudit
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/catalog/events:
            get:
              operationId: listCatalogEvents
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/catalog/principals:
            get:
              operationId: listPrincipals
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: createPrincipal
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/principals/{principal}:
            delete:
              operationId: deletePrincipal
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/principals/{principal}/rotate:
            post:
              operationId: rotateSecret
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/roles:
            get:
              operationId: listRoles
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: createRole
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/roles/{role}:
            get:
              operationId: loadRole
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            delete:
              operationId: deleteRole
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/roles/{role}/members:
            post:
              operationId: changeMembers
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/warehouses:
            get:
              operationId: listWarehouses
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: createWarehouse
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/warehouses/{warehouse}:
            put:
              operationId: updateWarehouse
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
            delete:
              operationId: deleteWarehouse
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/whoami:
            get:
              operationId: whoAmI
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
          /management/v1/{prefix}/access:
            get:
              operationId: explainAccess
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
          /management/v1/{prefix}/audit:
            get:
              operationId: listAudit
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/{prefix}/dropped:
            get:
              operationId: listDropped
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadPointersFunction.Arn}/invocations
          /management/v1/{prefix}/events:
            get:
              operationId: listEvents
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/{prefix}/grants:
            get:
              operationId: listGrants
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: setGrant
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageGrantsFunction.Arn}/invocations
          /management/v1/{prefix}/names:
            get:
              operationId: listNames
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadPointersFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/adoptions:
            post:
              operationId: adoptPointer
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/exports:
            post:
              operationId: exportPointer
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/functions/{function}:
            put:
              operationId: putFunction
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageFunctionsFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageFunctionsFunction.Arn}/invocations
            delete:
              operationId: dropFunction
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageFunctionsFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageFunctionsFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/imports:
            post:
              operationId: importPointer
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ImportPointersFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ImportPointersFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/pointers:
            get:
              operationId: listPointers
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadPointersFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/diff:
            get:
              operationId: compareTableVersions
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/history:
            get:
              operationId: listTableHistory
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance:
            get:
              operationId: loadMaintenance
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests:
            post:
              operationId: requestMaintenance
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RequestMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests/{request}:
            get:
              operationId: loadMaintenanceRequest
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/runs:
            get:
              operationId: listMaintenanceRuns
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/rollback:
            post:
              operationId: rollBackTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /management/v1/{prefix}/properties:
            get:
              operationId: loadWarehouseProperties
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: updateWarehouseProperties
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageGrantsFunction.Arn}/invocations
          /management/v1/{prefix}/revocations:
            post:
              operationId: revokeGrant
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageGrantsFunction.Arn}/invocations
          /management/v1/{prefix}/undrops:
            post:
              operationId: undrop
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /v1/config:
            get:
              operationId: getConfig
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${GetConfigFunction.Arn}/invocations
          /v1/oauth/tokens:
            post:
              operationId: getToken
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${GetTokenFunction.Arn}/invocations
          /v1/{prefix}/namespaces:
            get:
              operationId: listNamespaces
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListNamespacesFunction.Arn}/invocations
            post:
              operationId: createNamespace
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CreateNamespaceFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}:
            get:
              operationId: loadNamespaceMetadata
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadNamespaceMetadataFunction.Arn}/invocations
            head:
              operationId: namespaceExists
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${NamespaceExistsFunction.Arn}/invocations
            delete:
              operationId: dropNamespace
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${DropNamespaceFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/functions:
            get:
              operationId: listFunctions
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListFunctionsFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/functions/{function}:
            get:
              operationId: loadFunction
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${LoadFunctionFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadFunctionFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/properties:
            post:
              operationId: updateProperties
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${UpdatePropertiesFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/register:
            post:
              operationId: registerTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${RegisterTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RegisterTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/register-view:
            post:
              operationId: registerView
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${RegisterViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RegisterViewFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables:
            get:
              operationId: listTables
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListTablesFunction.Arn}/invocations
            post:
              operationId: createTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${CreateTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CreateTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}:
            get:
              operationId: loadTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${LoadTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadTableFunction.Arn}/invocations
            head:
              operationId: tableExists
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${TableExistsFunction.Arn}/invocations
            post:
              operationId: updateTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${UpdateTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${UpdateTableFunction.Arn}/invocations
            delete:
              operationId: dropTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${DropTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials:
            get:
              operationId: loadCredentials
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadCredentialsFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics:
            post:
              operationId: reportMetrics
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReportMetricsFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan:
            post:
              operationId: planTableScan
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${PlanTableScanFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan_id}:
            get:
              operationId: fetchPlanningResult
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${FetchPlanningResultFunction.Arn}/invocations
            delete:
              operationId: cancelPlanning
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CancelPlanningFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign:
            post:
              operationId: signRequest
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${SignRequestFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/tasks:
            post:
              operationId: fetchScanTasks
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${FetchScanTasksFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/unregister:
            post:
              operationId: unregisterTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${UnregisterTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${UnregisterTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/views:
            get:
              operationId: listViews
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListViewsFunction.Arn}/invocations
            post:
              operationId: createView
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${CreateViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CreateViewFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/views/{view}:
            get:
              operationId: loadView
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${LoadViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadViewFunction.Arn}/invocations
            head:
              operationId: viewExists
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ViewExistsFunction.Arn}/invocations
            post:
              operationId: replaceView
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReplaceViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReplaceViewFunction.Arn}/invocations
            delete:
              operationId: dropView
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${DropViewFunction.Arn}/invocations
          /v1/{prefix}/tables/rename:
            post:
              operationId: renameTable
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RenameTableFunction.Arn}/invocations
          /v1/{prefix}/transactions/commit:
            post:
              operationId: commitTransaction
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${CommitTransactionFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CommitTransactionFunction.Arn}/invocations
          /v1/{prefix}/views/rename:
            post:
              operationId: renameView
              security: [{sigv4: []}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RenameViewFunction.Arn}/invocations

  # The same routes without IAM: each function demands a token. It has the same name and
  # stage as the other, so that their metrics and alarms are one.
  BearerApi:
    Condition: TakesTokens
    Type: AWS::Serverless::Api
    Properties:
      StageName: !Ref StageName
      Variables:
        secret: !Sub "{{resolve:secretsmanager:${GatewaySecret}}}"
      # Without this, SAM also deploys a stage named "Stage".
      OpenApiVersion: 3.0.1
      # SAM redeploys when the definition's text changes, which a condition's value does not.
      AlwaysDeploy: true
      EndpointConfiguration:
        Type: !If [IsPrivate, PRIVATE, REGIONAL]
        VPCEndpointIds: !If [IsPrivate, !Split [",", !Ref VpcEndpointIds], !Ref "AWS::NoValue"]
      # Lets a function send gzip as base64. It stays on without GzipReplies, so
      # that no update has functions compressing behind a stage that cannot decode.
      BinaryMediaTypes: ["*~1*"]
      TracingEnabled: !If [Traces, true, false]
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !Ref ThrottleRateLimit
          ThrottlingBurstLimit: !Ref ThrottleBurstLimit
      AccessLogSetting: !If
        - LogsAccess
        - DestinationArn: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${ApiAccessLogs}
          # No error message: that of a bad signature quotes the session token.
          Format: >-
            {"request_id":"$context.requestId","time":"$context.requestTimeEpoch",
            "principal":"$context.identity.userArn","ip":"$context.identity.sourceIp",
            "method":"$context.httpMethod","route":"$context.resourcePath","status":"$context.status",
            "error":"$context.error.responseType","ms":"$context.responseLatency"}
        - !Ref AWS::NoValue
      DefinitionBody:
        openapi: 3.0.1
        info:
          title: !Ref AWS::StackName
          version: "1"
          description: For callers with bearer tokens.
        x-amazon-apigateway-policy:
          Version: "2012-10-17"
          Statement:
            # Keeps the policy from being empty, so that an update always replaces it.
            - Effect: Deny
              Principal: "*"
              Action: execute-api:Invoke
              Resource: execute-api:/*
              Condition:
                Bool: {"aws:SecureTransport": "false"}
            - !If
              - IsPrivate
              - Effect: Deny
                Principal: "*"
                Action: execute-api:Invoke
                Resource: execute-api:/*
                Condition:
                  StringNotEquals: {"aws:SourceVpce": !Split [",", !Ref VpcEndpointIds]}
              - !Ref AWS::NoValue
            - Effect: Allow
              Principal: "*"
              Action: execute-api:Invoke
              Resource: execute-api:/*
        x-amazon-apigateway-gateway-responses:
          DEFAULT_4XX:
            statusCode: "400"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":400}}'
          BAD_REQUEST_BODY:
            statusCode: "400"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":400}}'
          BAD_REQUEST_PARAMETERS:
            statusCode: "400"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":400}}'
          UNAUTHORIZED:
            statusCode: "401"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"NotAuthorizedException","code":401}}'
          ACCESS_DENIED:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          EXPIRED_TOKEN:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          INVALID_API_KEY:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          INVALID_SIGNATURE:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          MISSING_AUTHENTICATION_TOKEN:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          WAF_FILTERED:
            statusCode: "403"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"ForbiddenException","code":403}}'
          RESOURCE_NOT_FOUND:
            statusCode: "404"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"NotFoundException","code":404}}'
          REQUEST_TOO_LARGE:
            statusCode: "413"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":413}}'
          UNSUPPORTED_MEDIA_TYPE:
            statusCode: "415"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"BadRequestException","code":415}}'
          QUOTA_EXCEEDED:
            statusCode: "429"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"SlowDownException","code":429}}'
          THROTTLED:
            statusCode: "429"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"SlowDownException","code":429}}'
          API_CONFIGURATION_ERROR:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          AUTHORIZER_CONFIGURATION_ERROR:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          AUTHORIZER_FAILURE:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          DEFAULT_5XX:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          INTEGRATION_FAILURE:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
          INTEGRATION_TIMEOUT:
            statusCode: "500"
            responseTemplates:
              application/json: '{"error":{"message":$context.error.messageString,"type":"InternalServerError","code":500}}'
        # No integration has credentials, so callers need no right to invoke a function.
        paths:
          /management/v1/catalog/audit:
            get:
              operationId: listCatalogAudit
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/catalog/events:
            get:
              operationId: listCatalogEvents
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/catalog/principals:
            get:
              operationId: listPrincipals
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: createPrincipal
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/principals/{principal}:
            delete:
              operationId: deletePrincipal
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/principals/{principal}/rotate:
            post:
              operationId: rotateSecret
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/roles:
            get:
              operationId: listRoles
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: createRole
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/roles/{role}:
            get:
              operationId: loadRole
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            delete:
              operationId: deleteRole
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/roles/{role}/members:
            post:
              operationId: changeMembers
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/warehouses:
            get:
              operationId: listWarehouses
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: createWarehouse
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/warehouses/{warehouse}:
            put:
              operationId: updateWarehouse
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
            delete:
              operationId: deleteWarehouse
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdministerFunction.Arn}/invocations
          /management/v1/catalog/whoami:
            get:
              operationId: whoAmI
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
          /management/v1/{prefix}/access:
            get:
              operationId: explainAccess
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
          /management/v1/{prefix}/audit:
            get:
              operationId: listAudit
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/{prefix}/dropped:
            get:
              operationId: listDropped
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadPointersFunction.Arn}/invocations
          /management/v1/{prefix}/events:
            get:
              operationId: listEvents
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/{prefix}/grants:
            get:
              operationId: listGrants
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: setGrant
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageGrantsFunction.Arn}/invocations
          /management/v1/{prefix}/names:
            get:
              operationId: listNames
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadPointersFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/adoptions:
            post:
              operationId: adoptPointer
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/exports:
            post:
              operationId: exportPointer
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/functions/{function}:
            put:
              operationId: putFunction
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageFunctionsFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageFunctionsFunction.Arn}/invocations
            delete:
              operationId: dropFunction
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageFunctionsFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageFunctionsFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/imports:
            post:
              operationId: importPointer
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ImportPointersFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ImportPointersFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/pointers:
            get:
              operationId: listPointers
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadPointersFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/diff:
            get:
              operationId: compareTableVersions
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/history:
            get:
              operationId: listTableHistory
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadJournalFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance:
            get:
              operationId: loadMaintenance
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests:
            post:
              operationId: requestMaintenance
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RequestMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests/{request}:
            get:
              operationId: loadMaintenanceRequest
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/runs:
            get:
              operationId: listMaintenanceRuns
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReadMaintenanceFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadMaintenanceFunction.Arn}/invocations
          /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/rollback:
            post:
              operationId: rollBackTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /management/v1/{prefix}/properties:
            get:
              operationId: loadWarehouseProperties
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReadAccessFunction.Arn}/invocations
            post:
              operationId: updateWarehouseProperties
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageGrantsFunction.Arn}/invocations
          /management/v1/{prefix}/revocations:
            post:
              operationId: revokeGrant
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageGrantsFunction.Arn}/invocations
          /management/v1/{prefix}/undrops:
            post:
              operationId: undrop
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ManageTablesFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ManageTablesFunction.Arn}/invocations
          /v1/config:
            get:
              operationId: getConfig
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${GetConfigFunction.Arn}/invocations
          /v1/oauth/tokens:
            post:
              operationId: getToken
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${GetTokenFunction.Arn}/invocations
          /v1/{prefix}/namespaces:
            get:
              operationId: listNamespaces
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListNamespacesFunction.Arn}/invocations
            post:
              operationId: createNamespace
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CreateNamespaceFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}:
            get:
              operationId: loadNamespaceMetadata
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadNamespaceMetadataFunction.Arn}/invocations
            head:
              operationId: namespaceExists
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${NamespaceExistsFunction.Arn}/invocations
            delete:
              operationId: dropNamespace
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${DropNamespaceFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/functions:
            get:
              operationId: listFunctions
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListFunctionsFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/functions/{function}:
            get:
              operationId: loadFunction
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${LoadFunctionFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadFunctionFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/properties:
            post:
              operationId: updateProperties
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${UpdatePropertiesFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/register:
            post:
              operationId: registerTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${RegisterTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RegisterTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/register-view:
            post:
              operationId: registerView
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${RegisterViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RegisterViewFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables:
            get:
              operationId: listTables
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListTablesFunction.Arn}/invocations
            post:
              operationId: createTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${CreateTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CreateTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}:
            get:
              operationId: loadTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${LoadTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadTableFunction.Arn}/invocations
            head:
              operationId: tableExists
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${TableExistsFunction.Arn}/invocations
            post:
              operationId: updateTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${UpdateTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${UpdateTableFunction.Arn}/invocations
            delete:
              operationId: dropTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${DropTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials:
            get:
              operationId: loadCredentials
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadCredentialsFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics:
            post:
              operationId: reportMetrics
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReportMetricsFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan:
            post:
              operationId: planTableScan
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${PlanTableScanFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan_id}:
            get:
              operationId: fetchPlanningResult
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${FetchPlanningResultFunction.Arn}/invocations
            delete:
              operationId: cancelPlanning
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CancelPlanningFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign:
            post:
              operationId: signRequest
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${SignRequestFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/tasks:
            post:
              operationId: fetchScanTasks
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${FetchScanTasksFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/tables/{table}/unregister:
            post:
              operationId: unregisterTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${UnregisterTableFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${UnregisterTableFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/views:
            get:
              operationId: listViews
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ListViewsFunction.Arn}/invocations
            post:
              operationId: createView
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${CreateViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CreateViewFunction.Arn}/invocations
          /v1/{prefix}/namespaces/{namespace}/views/{view}:
            get:
              operationId: loadView
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${LoadViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${LoadViewFunction.Arn}/invocations
            head:
              operationId: viewExists
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ViewExistsFunction.Arn}/invocations
            post:
              operationId: replaceView
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${ReplaceViewFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${ReplaceViewFunction.Arn}/invocations
            delete:
              operationId: dropView
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${DropViewFunction.Arn}/invocations
          /v1/{prefix}/tables/rename:
            post:
              operationId: renameTable
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RenameTableFunction.Arn}/invocations
          /v1/{prefix}/transactions/commit:
            post:
              operationId: commitTransaction
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streams, STREAM, BUFFERED]
                timeoutInMillis: !If [Streams, 94000, 29000]
                uri: !If
                  - Streams
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${CommitTransactionFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${CommitTransactionFunction.Arn}/invocations
          /v1/{prefix}/views/rename:
            post:
              operationId: renameView
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${RenameViewFunction.Arn}/invocations

  # Whoever may invoke a function can write any identity into its event. So the stages add this
  # to theirs, and a function compares. A function's own settings hold only the ARN.
  GatewaySecret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      Description: Shows Serac's functions that a request came through its API.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  ApiAccessLogs:
    Condition: LogsAccess
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays
      KmsKeyId: !If [HasKey, !Ref KmsKeyArn, !Ref "AWS::NoValue"]

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays
      KmsKeyId: !If [HasKey, !Ref KmsKeyArn, !Ref "AWS::NoValue"]

  # Neither domain has a base path, which would reach the functions as part of the path.
  RegionalDomain:
    Condition: HasRegionalDomain
    Type: AWS::ApiGateway::DomainName
    Properties:
      DomainName: !Ref DomainName
      RegionalCertificateArn: !Ref DomainCertificateArn
      SecurityPolicy: TLS_1_2
      EndpointConfiguration: {Types: [REGIONAL]}

  RegionalDomainMapping:
    Condition: HasRegionalDomain
    Type: AWS::ApiGateway::BasePathMapping
    Properties:
      DomainName: !Ref RegionalDomain
      RestApiId: !Ref Api
      Stage: !Ref Api.Stage

  PrivateDomain:
    Condition: HasPrivateDomain
    Type: AWS::ApiGateway::DomainNameV2
    Properties:
      DomainName: !Ref DomainName
      CertificateArn: !Ref DomainCertificateArn
      SecurityPolicy: TLS_1_2
      EndpointConfiguration: {Types: [PRIVATE]}
      # This admits a request to the domain only. The API then authorizes it.
      Policy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: "*"
            Action: execute-api:Invoke
            Resource: execute-api:/*
            Condition:
              StringEquals: {"aws:SourceVpce": !Split [",", !Ref VpcEndpointIds]}

  PrivateDomainMapping:
    Condition: HasPrivateDomain
    Type: AWS::ApiGateway::BasePathMappingV2
    Properties:
      DomainNameArn: !GetAtt PrivateDomain.DomainNameArn
      RestApiId: !Ref Api
      Stage: !Ref Api.Stage

  PrivateDomainAssociation:
    Condition: HasPrivateDomain
    Type: AWS::ApiGateway::DomainNameAccessAssociation
    Properties:
      DomainNameArn: !GetAtt PrivateDomain.DomainNameArn
      AccessAssociationSourceType: VPCE
      AccessAssociationSource: !Select [0, !Split [",", !Ref VpcEndpointIds]]

  # IAM refuses to delete a policy that is attached, so both outlive the stack. Their
  # descriptions must never change: CloudFormation would make a new policy, with a new ARN.
  InvokePolicy:
    Type: AWS::IAM::ManagedPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Call the Serac catalog, which decides the rest by its grants.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["execute-api:Invoke"]
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/${StageName}/*

  CallerPolicy:
    Type: AWS::IAM::ManagedPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Call the Serac catalog, and read and write the files of its warehouse.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["execute-api:Invoke"]
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/${StageName}/*
          - Effect: Allow
            Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
            Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
          - Effect: Allow
            Action: ["s3:ListBucket"]
            Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
          - !If
            - HasKey
            - Effect: Allow
              Action: ["kms:Decrypt", "kms:GenerateDataKey"]
              Resource: !Ref KmsKeyArn
              Condition:
                StringEquals: {"kms:ViaService": !Sub "s3.${AWS::Region}.amazonaws.com"}
            - !Ref AWS::NoValue

  # Each session narrows this to one table. Within an account, a trust policy that names
  # a role is all the permission it needs, so no function's role refers back to this one.
  StorageRole:
    Condition: Vends
    Type: AWS::IAM::Role
    Properties:
      Description: The files of the Serac catalog's default warehouse, for the keys that it hands out.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal:
              AWS:
                - !GetAtt CreateTableRole.Arn
                - !GetAtt LoadTableRole.Arn
                - !GetAtt LoadCredentialsRole.Arn
                - !GetAtt SignRequestRole.Arn
                - !GetAtt RegisterTableRole.Arn
                - !GetAtt PlanTableScanRole.Arn
                - !GetAtt FetchPlanningResultRole.Arn
      Policies:
        - PolicyName: files
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                  - s3:AbortMultipartUpload
                  - s3:ListMultipartUploadParts
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                    - s3:AbortMultipartUpload
                    - s3:ListMultipartUploadParts
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "s3.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue

  # EventBridge refuses to delete a bus that has rules, which would stop the stack's deletion.
  EventBus:
    Condition: CreatesBus
    Type: AWS::Events::EventBus
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Name: !Ref AWS::StackName
      KmsKeyIdentifier: !If [HasKey, !Ref KmsKeyArn, !Ref "AWS::NoValue"]

  # Deletes that bus with the stack, unless users have rules on it. The stack's own rules and
  # its archive depend on this, so that they are gone by then.
  BusCleanUp:
    Type: Custom::BusCleanUp
    Properties:
      ServiceToken: !GetAtt BusCleanUpFunction.Arn
      ServiceTimeout: "600"
      CreatedBus: !If [CreatesBus, !Ref EventBus, ""]

  BusCleanUpFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/buscleanup
      Role: !GetAtt BusCleanUpRole.Arn
      MemorySize: 256
      Timeout: 60

  BusCleanUpRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: busCleanUp
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["events:ListRules"]
                Resource: "*" # EventBridge has no narrower resource for it.
              - Effect: Allow
                Action: ["events:DeleteEventBus"]
                Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${AWS::StackName}
              # The patterns of a bus's rules are under its key.
              - !If
                - HasKey
                - Effect: Allow
                  Action: ["kms:Decrypt"]
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:EncryptionContext:aws:events:event-bus:arn": !If [CreatesBus, !GetAtt EventBus.Arn, !Sub "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${ExistingEventBusName}"]}
                - !Ref AWS::NoValue

  EventArchive:
    Type: AWS::Events::Archive
    DependsOn: BusCleanUp
    Properties:
      SourceArn: !If [CreatesBus, !GetAtt EventBus.Arn, !Sub "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${ExistingEventBusName}"]
      RetentionDays: !Ref EventArchiveRetentionDays
      KmsKeyIdentifier: !If [HasKey, !Ref KmsKeyArn, !Ref "AWS::NoValue"]

  RelayFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/relay
      Role: !GetAtt RelayRole.Arn
      MemorySize: 256
      # The relay waits this long for a failing bus, on each of the trigger's retries.
      Timeout: 300
      Environment:
        Variables:
          SERAC_EVENT_BUS: !If [CreatesBus, !Ref EventBus, !Ref ExistingEventBusName]
          SERAC_MAINTAIN_FUNCTION: !Ref MaintainFunction
          # The relay cannot read the secret. The reference tells it whether it is deployed.
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  RelayTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref RelayFunction
      EventSourceArn: !If [CreatesTable, !GetAtt StoreTable.StreamArn, !Ref ExistingTableStreamArn]
      # LATEST would skip the changes made while the mapping is being created.
      StartingPosition: TRIM_HORIZON
      BatchSize: 100
      FilterCriteria:
        Filters:
          - Pattern: '{"eventName":["INSERT"],"dynamodb":{"Keys":{"pk":{"S":[{"prefix":"journal#"}]}}}}'
          # A requested run, for which the relay wakes maintenance.
          - Pattern: '{"eventName":["INSERT"],"dynamodb":{"Keys":{"pk":{"S":["agenda#requested"]},"sk":{"S":[{"prefix":"0000000000000#"}]}}}}'
      FunctionResponseTypes: [ReportBatchItemFailures]
      BisectBatchOnFunctionError: true
      # Unbounded, one bad record holds up its shard for a day and then vanishes.
      MaximumRetryAttempts: 10
      MaximumRecordAgeInSeconds: 21600
      # Of Lambda's destinations, only S3 keeps the records themselves.
      DestinationConfig:
        OnFailure:
          Destination: !GetAtt RelayFailureBucket.Arn

  RelayRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: relay
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["journal#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator", "dynamodb:ListStreams"]
                Resource: !If [CreatesTable, !GetAtt StoreTable.StreamArn, !Ref ExistingTableStreamArn]
              # PutEvents succeeds on a missing bus, so the relay looks for it.
              - Effect: Allow
                Action: ["events:PutEvents", "events:DescribeEventBus"]
                Resource: !If [CreatesBus, !GetAtt EventBus.Arn, !Sub "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${ExistingEventBusName}"]
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !GetAtt MaintainFunction.Arn
              # Lambda uses these two for the failure destination.
              - Effect: Allow
                Action: ["s3:PutObject"]
                Resource: !Sub ${RelayFailureBucket.Arn}/*
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: !GetAtt RelayFailureBucket.Arn
              - !If
                - HasKey
                - Effect: Allow
                  Action: ["kms:Decrypt", "kms:GenerateDataKey"]
                  Resource: !Ref KmsKeyArn
                - !Ref AWS::NoValue

  RelayFailureBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - !If
            - HasKey
            - BucketKeyEnabled: true
              ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !Ref KmsKeyArn}
            - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      OwnershipControls:
        Rules:
          - ObjectOwnership: BucketOwnerEnforced
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      # For an alarm. Unlike a mapping's own metrics, these cost nothing while nothing fails.
      MetricsConfigurations:
        - Id: failures

  RelayFailureBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref RelayFailureBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt RelayFailureBucket.Arn, !Sub "${RelayFailureBucket.Arn}/*"]
            Condition:
              Bool: {"aws:SecureTransport": "false"}

  MaintainFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/maintain
      Role: !GetAtt MaintainRole.Arn
      MemorySize: !Ref MaintainFunctionMemorySize
      Timeout: 900
      # Compaction sorts on disk. This is billed only while the function runs, at about 1% of its memory's price.
      EphemeralStorage:
        Size: 10240
      Environment:
        Variables:
          # It has no callers, and an environment holds only 4 KB.
          SERAC_ADMINISTRATORS: ""

  # Maintenance's own changes are left out, and with them any loop.
  MaintainRule:
    Type: AWS::Events::Rule
    DependsOn: BusCleanUp
    Properties:
      EventBusName: !If [CreatesBus, !Ref EventBus, !Ref ExistingEventBusName]
      EventPattern:
        source: [serac.catalog]
        detail:
          principal: [{anything-but: "serac:maintenance"}]
          $or:
            - {kind: [table], action: [{anything-but: [granted, revoked]}]}
            - {kind: [namespace, warehouse], action: [updated]}
      Targets:
        - Id: maintain
          Arn: !GetAtt MaintainQueue.Arn
          DeadLetterConfig: {Arn: !GetAtt MaintainFailureQueue.Arn}

  # Past the queue, so that a backlog of events holds up no run that is due.
  MaintainSchedule:
    Type: AWS::Events::Rule
    Properties:
      ScheduleExpression: rate(1 minute)
      Targets:
        - Id: maintain
          Arn: !GetAtt MaintainFunction.Arn
          Input: "{}"

  MaintainSchedulePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref MaintainFunction
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt MaintainSchedule.Arn

  MaintainQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      # Longer than the function can run, with the trigger's window.
      VisibilityTimeout: 960
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt MaintainFailureQueue.Arn
        maxReceiveCount: 10

  MaintainFailureQueue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  MaintainQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref MaintainQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt MaintainQueue.Arn
            Condition:
              ArnEquals: {"aws:SourceArn": [!GetAtt MaintainRule.Arn]}

  MaintainFailureQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref MaintainFailureQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt MaintainFailureQueue.Arn
            Condition:
              ArnEquals: {"aws:SourceArn": [!GetAtt MaintainRule.Arn]}

  MaintainTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref MaintainFunction
      EventSourceArn: !GetAtt MaintainQueue.Arn
      # A table's commits within one batch cost one read.
      BatchSize: 200
      MaximumBatchingWindowInSeconds: 30
      FunctionResponseTypes: [ReportBatchItemFailures]
      # A large import must not use up the API's concurrency.
      ScalingConfig: {MaximumConcurrency: !Ref QueueConcurrency}

  MaintainRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: maintain
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:Query
                Resource: !If [CreatesTable, !Sub "${StoreTable.Arn}/index/feed", !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/feed"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - lambda:GetAccountSettings
                Resource: "*"
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: !GetAtt MaintainQueue.Arn
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # planTableScan invokes it without waiting. A plan whose worker dies fails when its lease ends.
  PlanWorkerFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/planner
      Role: !GetAtt PlanWorkerRole.Arn
      # Decoding manifests takes a core, and this is where Lambda gives a whole one.
      MemorySize: 1769
      # A plan has five minutes, and its failure must then be stored.
      Timeout: 330
      Environment:
        Variables:
          # It has no callers.
          SERAC_ADMINISTRATORS: ""
          # It vends nothing, and the storage role names a role that names this function.
          SERAC_STORAGE_ROLE: ""

  PlanWorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: planWorker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["plan#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  GlueMirrorFunction:
    Condition: MirrorsToGlue
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/gluesync
      Role: !GetAtt GlueMirrorRole.Arn
      Timeout: 60
      Environment:
        Variables:
          SERAC_GLUE_NAMESPACES: !Ref GlueMirrorNamespaces
          SERAC_EVENT_BUS: !If [CreatesBus, !Ref EventBus, !Ref ExistingEventBusName]
          SERAC_ACCOUNT: !Ref AWS::AccountId
          # It has no callers, and an environment holds only 4 KB.
          SERAC_ADMINISTRATORS: ""

  # Every namespace's, since an adopted table can be in any.
  GlueMirrorRule:
    Condition: MirrorsToGlue
    Type: AWS::Events::Rule
    DependsOn: BusCleanUp
    Properties:
      EventBusName: !If [CreatesBus, !Ref EventBus, !Ref ExistingEventBusName]
      EventPattern:
        source: [serac.catalog]
        detail: {kind: [table]}
      Targets:
        - Id: mirror
          Arn: !GetAtt GlueMirrorQueue.Arn
          DeadLetterConfig: {Arn: !GetAtt GlueMirrorFailureQueue.Arn}

  # A write through Glue is noticed even if Serac never writes the table again.
  GlueMirrorWatchRule:
    Condition: MirrorsToGlue
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source: [aws.glue]
        detail-type: [Glue Data Catalog Table State Change]
        detail: {typeOfChange: [UpdateTable]}
      Targets:
        - Id: mirror
          Arn: !GetAtt GlueMirrorQueue.Arn
          DeadLetterConfig: {Arn: !GetAtt GlueMirrorFailureQueue.Arn}

  GlueMirrorQueue:
    Condition: MirrorsToGlue
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 120
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt GlueMirrorFailureQueue.Arn
        maxReceiveCount: 10

  GlueMirrorFailureQueue:
    Condition: MirrorsToGlue
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  GlueMirrorQueuePolicy:
    Condition: MirrorsToGlue
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref GlueMirrorQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt GlueMirrorQueue.Arn
            Condition:
              ArnEquals: {"aws:SourceArn": [!GetAtt GlueMirrorRule.Arn, !GetAtt GlueMirrorWatchRule.Arn]}

  GlueMirrorFailureQueuePolicy:
    Condition: MirrorsToGlue
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref GlueMirrorFailureQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt GlueMirrorFailureQueue.Arn
            Condition:
              ArnEquals: {"aws:SourceArn": [!GetAtt GlueMirrorRule.Arn, !GetAtt GlueMirrorWatchRule.Arn]}

  GlueMirrorTrigger:
    Condition: MirrorsToGlue
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref GlueMirrorFunction
      EventSourceArn: !GetAtt GlueMirrorQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      # A large import must use up neither Glue's rate nor the API's concurrency.
      ScalingConfig: {MaximumConcurrency: !Ref QueueConcurrency}

  GlueMirrorRole:
    Condition: MirrorsToGlue
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: glueMirror
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: !GetAtt GlueMirrorQueue.Arn
              - Effect: Allow
                Action: ["events:PutEvents"]
                Resource: !If [CreatesBus, !GetAtt EventBus.Arn, !Sub "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${ExistingEventBusName}"]
              - !If
                - HasKey
                - Effect: Allow
                  Action: ["kms:Decrypt", "kms:GenerateDataKey"]
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:EncryptionContext:aws:events:event-bus:arn": !If [CreatesBus, !GetAtt EventBus.Arn, !Sub "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${ExistingEventBusName}"]}
                - !Ref AWS::NoValue
              # Glue checks an action on everything above its object too.
              - Effect: Allow
                Action: ["glue:GetDatabase", "glue:CreateDatabase"]
                Resource:
                  - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:catalog
                  - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:database/*
              - Effect: Allow
                Action: ["glue:GetTable", "glue:CreateTable", "glue:UpdateTable", "glue:DeleteTable"]
                Resource:
                  - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:catalog
                  - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:database/*
                  - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:table/*/*
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  GlueMirrorConflictsAlarm:
    Condition: MirrorsToGlue
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A Glue table was written through Glue, or is not the mirror's. See docs/guides/operations.md.
      Namespace: Serac
      MetricName: GlueMirrorConflicts
      Dimensions:
        - {Name: Stack, Value: !Ref "AWS::StackName"}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  GlueMirrorLagAlarm:
    Condition: MirrorsToGlue
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Glue is behind the catalog. See docs/guides/operations.md.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions:
        - {Name: QueueName, Value: !GetAtt GlueMirrorQueue.QueueName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 300
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  GlueMirrorDroppedAlarm:
    Condition: MirrorsToGlue
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The Glue mirror gave up on events. See docs/guides/operations.md.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - {Name: QueueName, Value: !GetAtt GlueMirrorFailureQueue.QueueName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  # Not under the stack's key: an alarm must still arrive when the key is the fault.
  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Condition: HasAlarmEmail
    Type: AWS::SNS::Subscription
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API is answering 5xx. See docs/guides/operations.md.
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions:
        - {Name: ApiName, Value: !Ref "AWS::StackName"}
        - {Name: Stage, Value: !Ref StageName}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda is throttling functions in this account. See docs/guides/operations.md.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  UnknownOutcomesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A write may or may not have landed. See docs/guides/operations.md.
      Namespace: Serac
      MetricName: UnknownOutcomes
      Dimensions:
        - {Name: Stack, Value: !Ref "AWS::StackName"}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  RelayFailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The relay could not publish a change. See docs/guides/operations.md.
      Namespace: Serac
      MetricName: RelayFailures
      Dimensions:
        - {Name: Stack, Value: !Ref "AWS::StackName"}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  RelayErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The relay crashed or timed out. See docs/guides/operations.md.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions:
        - {Name: FunctionName, Value: !Ref RelayFunction}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  RelayLagAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Events are late. See docs/guides/operations.md.
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions:
        - {Name: FunctionName, Value: !Ref RelayFunction}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 300000
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  RelayDroppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Records went to the failure bucket and need a replay. See docs/guides/operations.md.
      Namespace: AWS/S3
      MetricName: PutRequests
      Dimensions:
        - {Name: BucketName, Value: !Ref RelayFailureBucket}
        - {Name: FilterId, Value: failures}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  RelayDestinationAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Records could not be kept in the failure bucket and need a replay. See docs/guides/operations.md.
      Namespace: AWS/Lambda
      MetricName: DestinationDeliveryFailures
      Dimensions:
        - {Name: FunctionName, Value: !Ref RelayFunction}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MaintainFaultsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Maintenance cannot work through its agenda. See docs/guides/operations.md.
      Namespace: Serac
      MetricName: MaintenanceFaults
      Dimensions:
        - {Name: Stack, Value: !Ref "AWS::StackName"}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MaintainErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Maintenance crashed, or ran out of memory or time. See docs/guides/operations.md.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions:
        - {Name: FunctionName, Value: !Ref MaintainFunction}
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MaintainDroppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Maintenance gave up on events. See docs/guides/operations.md.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - {Name: QueueName, Value: !GetAtt MaintainFailureQueue.QueueName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      # A search finds the latency metrics whether they are by operation or by stack.
      DashboardBody: !Sub
        - |
          {"widgets": [
            {"type": "alarm", "width": 24, "height": 3, "properties": {"title": "Alarms", "alarms": [
              "${ServerErrorsAlarm.Arn}",
              "${ThrottlesAlarm.Arn}",
              "${UnknownOutcomesAlarm.Arn}",
              "${RelayFailuresAlarm.Arn}",
              "${RelayErrorsAlarm.Arn}",
              "${RelayLagAlarm.Arn}",
              "${RelayDroppedAlarm.Arn}",
              "${RelayDestinationAlarm.Arn}",
              "${MaintainFaultsAlarm.Arn}",
              "${MaintainErrorsAlarm.Arn}",
              "${MaintainDroppedAlarm.Arn}"]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {"title": "Requests", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              [{"id": "requests", "expression": "SEARCH('Namespace=\"Serac\" MetricName=\"Latency\" Stack=\"${AWS::StackName}\"', 'SampleCount', 300)"}]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {"title": "Latency, 99th percentile (ms)", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              [{"id": "latency", "expression": "SEARCH('Namespace=\"Serac\" MetricName=\"Latency\" Stack=\"${AWS::StackName}\"', 'p99', 300)"}]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {"title": "Faults, conflicts and writes in doubt", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["Serac", "Faults", "Stack", "${AWS::StackName}"],
              ["Serac", "Conflicts", "Stack", "${AWS::StackName}"],
              ["Serac", "UnknownOutcomes", "Stack", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {"title": "Gateway", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["AWS/ApiGateway", "Count", "ApiName", "${AWS::StackName}", "Stage", "${StageName}"],
              ["AWS/ApiGateway", "4XXError", "ApiName", "${AWS::StackName}", "Stage", "${StageName}"],
              ["AWS/ApiGateway", "5XXError", "ApiName", "${AWS::StackName}", "Stage", "${StageName}"]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {"title": "Lambda, in the whole account", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["AWS/Lambda", "Throttles"],
              ["AWS/Lambda", "ConcurrentExecutions", {"stat": "Maximum", "yAxis": "right"}]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {"title": "Relay", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["Serac", "RelayFailures", "Stack", "${AWS::StackName}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${RelayFunction}"],
              ["AWS/Lambda", "IteratorAge", "FunctionName", "${RelayFunction}", {"stat": "Maximum", "yAxis": "right"}]]}},
            {"type": "metric", "width": 12, "height": 6, "properties": {"title": "DynamoDB", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["AWS/DynamoDB", "ConsumedReadCapacityUnits", "TableName", "${Table}"],
              ["AWS/DynamoDB", "ConsumedWriteCapacityUnits", "TableName", "${Table}"],
              ["AWS/DynamoDB", "WriteThrottleEvents", "TableName", "${Table}"],
              ["AWS/DynamoDB", "TransactionConflict", "TableName", "${Table}"]]}}
          ]}
        - Table: !If [CreatesTable, !Ref StoreTable, !Ref ExistingTableName]

  # GET /v1/config
  GetConfigFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt GetConfigRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: getConfig
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  GetConfigPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref GetConfigFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  GetConfigBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref GetConfigFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  GetConfigRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: getConfig
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/oauth/tokens
  GetTokenFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt GetTokenRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: getToken
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  GetTokenPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref GetTokenFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  GetTokenBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref GetTokenFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  GetTokenRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: getToken
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["signing-key"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # GET /v1/{prefix}/namespaces
  ListNamespacesFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ListNamespacesRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: listNamespaces
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ListNamespacesPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListNamespacesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ListNamespacesBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListNamespacesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ListNamespacesRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: listNamespaces
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces
  CreateNamespaceFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt CreateNamespaceRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: createNamespace
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  CreateNamespacePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CreateNamespaceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  CreateNamespaceBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CreateNamespaceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  CreateNamespaceRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: createNamespace
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # GET /v1/{prefix}/namespaces/{namespace}
  LoadNamespaceMetadataFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt LoadNamespaceMetadataRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: loadNamespaceMetadata
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  LoadNamespaceMetadataPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadNamespaceMetadataFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  LoadNamespaceMetadataBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadNamespaceMetadataFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  LoadNamespaceMetadataRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: loadNamespaceMetadata
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # HEAD /v1/{prefix}/namespaces/{namespace}
  NamespaceExistsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt NamespaceExistsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: namespaceExists
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  NamespaceExistsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref NamespaceExistsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  NamespaceExistsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref NamespaceExistsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  NamespaceExistsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: namespaceExists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # DELETE /v1/{prefix}/namespaces/{namespace}
  DropNamespaceFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt DropNamespaceRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: dropNamespace
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  DropNamespacePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DropNamespaceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  DropNamespaceBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DropNamespaceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  DropNamespaceRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: dropNamespace
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/properties
  UpdatePropertiesFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt UpdatePropertiesRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: updateProperties
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  UpdatePropertiesPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref UpdatePropertiesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  UpdatePropertiesBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref UpdatePropertiesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  UpdatePropertiesRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: updateProperties
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # GET /v1/{prefix}/namespaces/{namespace}/tables
  ListTablesFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ListTablesRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: listTables
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ListTablesPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListTablesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ListTablesBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListTablesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ListTablesRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: listTables
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/tables
  CreateTableFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt CreateTableRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: createTable
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  CreateTablePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CreateTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  CreateTableBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CreateTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  CreateTableRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: createTable
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # GET /v1/{prefix}/namespaces/{namespace}/tables/{table}
  LoadTableFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt LoadTableRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: loadTable
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  LoadTablePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  LoadTableBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  LoadTableRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: loadTable
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # GET /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials
  LoadCredentialsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt LoadCredentialsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: loadCredentials
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  LoadCredentialsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadCredentialsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  LoadCredentialsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadCredentialsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  LoadCredentialsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: loadCredentials
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign
  SignRequestFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt SignRequestRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: signRequest
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  SignRequestPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref SignRequestFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  SignRequestBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref SignRequestFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  SignRequestRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: signRequest
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # HEAD /v1/{prefix}/namespaces/{namespace}/tables/{table}
  TableExistsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt TableExistsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: tableExists
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  TableExistsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref TableExistsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  TableExistsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref TableExistsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  TableExistsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: tableExists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/tables/{table}
  UpdateTableFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt UpdateTableRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: updateTable
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  UpdateTablePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref UpdateTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  UpdateTableBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref UpdateTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  UpdateTableRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: updateTable
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # DELETE /v1/{prefix}/namespaces/{namespace}/tables/{table}
  DropTableFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt DropTableRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: dropTable
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  DropTablePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DropTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  DropTableBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DropTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  DropTableRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: dropTable
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /v1/{prefix}/tables/rename
  RenameTableFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt RenameTableRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: renameTable
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  RenameTablePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RenameTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  RenameTableBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RenameTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  RenameTableRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: renameTable
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics
  ReportMetricsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ReportMetricsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: reportMetrics
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ReportMetricsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReportMetricsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ReportMetricsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReportMetricsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ReportMetricsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: reportMetrics
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/register
  RegisterTableFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt RegisterTableRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: registerTable
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  RegisterTablePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RegisterTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  RegisterTableBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RegisterTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  RegisterTableRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: registerTable
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/unregister
  UnregisterTableFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt UnregisterTableRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: unregisterTable
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  UnregisterTablePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref UnregisterTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  UnregisterTableBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref UnregisterTableFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  UnregisterTableRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: unregisterTable
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /v1/{prefix}/transactions/commit
  CommitTransactionFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt CommitTransactionRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: commitTransaction
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  CommitTransactionPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CommitTransactionFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  CommitTransactionBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CommitTransactionFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  CommitTransactionRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: commitTransaction
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan
  PlanTableScanFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/planner
      Role: !GetAtt PlanTableScanRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: planTableScan
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_PLAN_WORKER: !Ref PlanWorkerFunction

  PlanTableScanPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref PlanTableScanFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  PlanTableScanBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref PlanTableScanFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  PlanTableScanRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: planTableScan
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - lambda:InvokeFunction
                Resource: !GetAtt PlanWorkerFunction.Arn
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*", "plan#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - lambda:GetAccountSettings
                Resource: "*"
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # GET /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}
  FetchPlanningResultFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt FetchPlanningResultRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: fetchPlanningResult
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  FetchPlanningResultPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref FetchPlanningResultFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  FetchPlanningResultBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref FetchPlanningResultFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  FetchPlanningResultRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: fetchPlanningResult
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # DELETE /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}
  CancelPlanningFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt CancelPlanningRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: cancelPlanning
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  CancelPlanningPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CancelPlanningFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  CancelPlanningBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CancelPlanningFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  CancelPlanningRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: cancelPlanning
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*", "plan#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/tasks
  FetchScanTasksFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt FetchScanTasksRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: fetchScanTasks
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  FetchScanTasksPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref FetchScanTasksFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  FetchScanTasksBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref FetchScanTasksFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  FetchScanTasksRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: fetchScanTasks
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # GET /v1/{prefix}/namespaces/{namespace}/views
  ListViewsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ListViewsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: listViews
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ListViewsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListViewsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ListViewsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListViewsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ListViewsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: listViews
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/views
  CreateViewFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt CreateViewRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: createView
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  CreateViewPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CreateViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  CreateViewBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref CreateViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  CreateViewRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: createView
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # GET /v1/{prefix}/namespaces/{namespace}/views/{view}
  LoadViewFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt LoadViewRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: loadView
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  LoadViewPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  LoadViewBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  LoadViewRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: loadView
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # HEAD /v1/{prefix}/namespaces/{namespace}/views/{view}
  ViewExistsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ViewExistsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: viewExists
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ViewExistsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ViewExistsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ViewExistsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ViewExistsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ViewExistsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: viewExists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/views/{view}
  ReplaceViewFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ReplaceViewRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: replaceView
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  ReplaceViewPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReplaceViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ReplaceViewBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReplaceViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ReplaceViewRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: replaceView
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # DELETE /v1/{prefix}/namespaces/{namespace}/views/{view}
  DropViewFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt DropViewRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: dropView
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  DropViewPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DropViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  DropViewBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DropViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  DropViewRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: dropView
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /v1/{prefix}/views/rename
  RenameViewFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt RenameViewRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: renameView
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  RenameViewPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RenameViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  RenameViewBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RenameViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  RenameViewRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: renameView
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /v1/{prefix}/namespaces/{namespace}/register-view
  RegisterViewFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt RegisterViewRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: registerView
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  RegisterViewPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RegisterViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  RegisterViewBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RegisterViewFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  RegisterViewRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: registerView
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # GET /v1/{prefix}/namespaces/{namespace}/functions
  ListFunctionsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ListFunctionsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: listFunctions
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ListFunctionsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListFunctionsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ListFunctionsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ListFunctionsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ListFunctionsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: listFunctions
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # GET /v1/{prefix}/namespaces/{namespace}/functions/{function}
  LoadFunctionFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt LoadFunctionRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: loadFunction
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  LoadFunctionPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadFunctionFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  LoadFunctionBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref LoadFunctionFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  LoadFunctionRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: loadFunction
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # GET /management/v1/catalog/events
  # GET /management/v1/catalog/audit
  # GET /management/v1/{prefix}/audit
  # GET /management/v1/{prefix}/events
  # GET /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/history
  ReadJournalFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ReadJournalRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: readJournal
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ReadJournalPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadJournalFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ReadJournalBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadJournalFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ReadJournalRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: readJournal
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:Query
                Resource: !If [CreatesTable, !Sub "${StoreTable.Arn}/index/feed", !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/feed"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # GET /management/v1/catalog/whoami
  # GET /management/v1/catalog/warehouses
  # GET /management/v1/catalog/roles
  # GET /management/v1/catalog/roles/{role}
  # GET /management/v1/catalog/principals
  # GET /management/v1/{prefix}/grants
  # GET /management/v1/{prefix}/properties
  # GET /management/v1/{prefix}/access
  ReadAccessFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ReadAccessRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: readAccess
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ReadAccessPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadAccessFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ReadAccessBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadAccessFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ReadAccessRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: readAccess
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /management/v1/{prefix}/grants
  # POST /management/v1/{prefix}/properties
  # POST /management/v1/{prefix}/revocations
  ManageGrantsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ManageGrantsRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: manageGrants
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ManageGrantsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ManageGrantsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ManageGrantsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ManageGrantsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ManageGrantsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: manageGrants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /management/v1/catalog/roles
  # POST /management/v1/catalog/roles/{role}/members
  # DELETE /management/v1/catalog/roles/{role}
  # POST /management/v1/catalog/principals
  # POST /management/v1/catalog/principals/{principal}/rotate
  # DELETE /management/v1/catalog/principals/{principal}
  # POST /management/v1/catalog/warehouses
  # PUT /management/v1/catalog/warehouses/{warehouse}
  # DELETE /management/v1/catalog/warehouses/{warehouse}
  AdministerFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt AdministerRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: administer
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  AdministerPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref AdministerFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  AdministerBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref AdministerFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  AdministerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: administer
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # GET /management/v1/{prefix}/namespaces/{namespace}/pointers
  # GET /management/v1/{prefix}/names
  # GET /management/v1/{prefix}/dropped
  ReadPointersFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ReadPointersRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: readPointers
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  ReadPointersPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadPointersFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ReadPointersBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadPointersFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ReadPointersRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: readPointers
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # POST /management/v1/{prefix}/namespaces/{namespace}/imports
  ImportPointersFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ImportPointersRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: importPointers
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  ImportPointersPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ImportPointersFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ImportPointersBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ImportPointersFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ImportPointersRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: importPointers
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/rollback
  # POST /management/v1/{prefix}/undrops
  # POST /management/v1/{prefix}/namespaces/{namespace}/adoptions
  # POST /management/v1/{prefix}/namespaces/{namespace}/exports
  ManageTablesFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ManageTablesRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: manageTables
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  ManageTablesPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ManageTablesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ManageTablesBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ManageTablesFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ManageTablesRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: manageTables
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # GET /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance
  # GET /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/runs
  # GET /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests/{request}
  # GET /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/diff
  ReadMaintenanceFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ReadMaintenanceRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: readMaintenance
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  ReadMaintenancePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadMaintenanceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ReadMaintenanceBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ReadMaintenanceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ReadMaintenanceRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: readMaintenance
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:PutItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["audit#*"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

  # POST /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests
  RequestMaintenanceFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt RequestMaintenanceRole.Arn
      Environment:
        Variables:
          SERAC_OPERATION: requestMaintenance
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret

  RequestMaintenancePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RequestMaintenanceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  RequestMaintenanceBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RequestMaintenanceFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  RequestMaintenanceRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: requestMaintenance
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret

  # PUT /management/v1/{prefix}/namespaces/{namespace}/functions/{function}
  # DELETE /management/v1/{prefix}/namespaces/{namespace}/functions/{function}
  ManageFunctionsFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: go1.x
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ManageFunctionsRole.Arn
      Timeout: !If [Streams, 94, 29]
      Environment:
        Variables:
          SERAC_OPERATION: manageFunctions
          SERAC_GATEWAY_SECRET_ID: !Ref GatewaySecret
          SERAC_STREAMING: !Ref StreamReplies

  ManageFunctionsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ManageFunctionsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  ManageFunctionsBearerPermission:
    Condition: TakesTokens
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ManageFunctionsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${BearerApi}/*

  ManageFunctionsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: manageFunctions
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - !If
                - Traces
                - Effect: Allow
                  Action: ["xray:PutTraceSegments", "xray:PutTelemetryRecords"]
                  Resource: "*" # X-Ray has no narrower resource for these.
                - !Ref AWS::NoValue
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:ConditionCheckItem
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
              - Effect: Allow
                Action:
                  - s3:GetObject
                  - s3:PutObject
                  - s3:DeleteObject
                Resource: !If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}/${WarehousePrefix}/*"]
              - Effect: Allow
                Action:
                  - s3:ListBucket
                Resource: !If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucketName}"]
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:GetObject
                    - s3:PutObject
                    - s3:DeleteObject
                  Resource: !Split [",", !Join ["", [!Join ["/*,", !Split [",", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]], "/*"]]]
                - !Ref AWS::NoValue
              - !If
                - HasRoots
                - Effect: Allow
                  Action:
                    - s3:ListBucket
                  Resource: !Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", !Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]]]]
                - !Ref AWS::NoValue
              - Effect: Deny
                Action:
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                Resource: !If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"]
                Condition:
                  "ForAnyValue:StringEquals": {"dynamodb:LeadingKeys": ["signing-key", "role", "client"]}
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Effect: Allow
                  Action:
                    - kms:Encrypt
                    - kms:Decrypt
                    - kms:GenerateDataKey
                    - kms:DescribeKey
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasRootKeys
                - Effect: Allow
                  Action:
                    - kms:Decrypt
                    - kms:GenerateDataKey
                  Resource: !Split [",", !Ref AllowedRootKeyArns]
                  Condition:
                    StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}
                - !Ref AWS::NoValue
              - !If
                - HasStorageRoles
                - Effect: Allow
                  Action:
                    - sts:AssumeRole
                  Resource: !Split [",", !Ref StorageRoleArns]
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: !Ref GatewaySecret
      # For the trust policies of StorageRoleArns, since the role's name is generated.
      Tags: [{Key: "serac:stack", Value: !Ref "AWS::StackName"}]

Outputs:
  CatalogUri:
    Description: The uri to give Iceberg clients, which sign with SigV4 for execute-api.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/${StageName}
  BearerCatalogUri:
    Condition: TakesTokens
    Description: The uri to give Iceberg clients that have a credential or a token.
    Value: !Sub https://${BearerApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}/${StageName}
  DomainUri:
    Condition: HasDomain
    Description: The catalog's uri under the custom domain.
    Value: !Sub https://${DomainName}
  DomainTarget:
    Condition: HasRegionalDomain
    Description: What the custom domain's DNS record must point at.
    Value: !GetAtt RegionalDomain.RegionalDomainName
  ApiId:
    Description: The REST API, for callers' IAM policies.
    Value: !Ref Api
  InvokePolicyArn:
    Description: The managed policy for engines and people that get their keys to files from the catalog.
    Value: !Ref InvokePolicy
  CallerPolicyArn:
    Description: The managed policy for engines that may reach every file of the warehouse, whatever their grants.
    Value: !Ref CallerPolicy
  StorageRoleArn:
    Condition: Vends
    Description: The default warehouse's storage role, for the policies of buckets and keys.
    Value: !GetAtt StorageRole.Arn
  WarehouseLocation:
    Description: Where tables keep their files.
    Value: !If [CreatesBucket, !Sub "s3://${WarehouseBucket}/${WarehousePrefix}", !Sub "s3://${ExistingBucketName}/${WarehousePrefix}"]
  WarehouseBucketName:
    Description: The bucket of the warehouse, which outlives the stack.
    Value: !If [CreatesBucket, !Ref WarehouseBucket, !Ref ExistingBucketName]
  DynamoDBTableName:
    Description: The DynamoDB table of pointers and journal records, which outlives the stack.
    Value: !If [CreatesTable, !Ref StoreTable, !Ref ExistingTableName]
  EventBusName:
    Description: The bus that receives an event for every change.
    Value: !If [CreatesBus, !Ref EventBus, !Ref ExistingEventBusName]
  EventBusArn:
    Description: The same bus, for IAM policies.
    Value: !If [CreatesBus, !GetAtt EventBus.Arn, !Sub "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${ExistingEventBusName}"]
  RelayFailureBucketName:
    Description: Where the stream records that could not be relayed are kept. It outlives the stack.
    Value: !Ref RelayFailureBucket
  MaintainFailureQueueUrl:
    Description: Where the events that maintenance could not take are kept, for 14 days.
    Value: !Ref MaintainFailureQueue
  GlueMirrorFailureQueueUrl:
    Condition: MirrorsToGlue
    Description: Where the events that could not be mirrored are kept, for 14 days.
    Value: !Ref GlueMirrorFailureQueue
  AlarmTopicArn:
    Description: The SNS topic that every alarm notifies.
    Value: !Ref AlarmTopic
  DashboardName:
    Description: The CloudWatch dashboard.
    Value: !Ref Dashboard
