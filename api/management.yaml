openapi: 3.1.0
info:
  title: Serac management API
  version: "1"
  description: >-
    What Serac serves beside the Apache Iceberg REST catalog API, at the same address. A caller who may not see an
    object gets the same answer as if it did not exist. Ignore members of a reply that you do not know.
    A request with an unknown or repeated member or query parameter gets 400, and changes nothing.
servers:
  - url: http://127.0.0.1:8181
security:
  - bearer: []
  - sigv4: []

paths:
  /management/v1/catalog/whoami:
    get:
      operationId: whoAmI
      summary: Says who the caller is. Needs no grant.
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Caller'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/roles:
    get:
      operationId: listRoles
      summary: Lists the roles. Needs an administrator.
      parameters:
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/pageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Roles'}}}}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: createRole
      summary: Creates a role without grants. Needs an administrator.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/NewRole'}}}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/roles/{role}:
    parameters:
      - $ref: '#/components/parameters/role'
    get:
      operationId: loadRole
      summary: Returns a role with its grants in every warehouse. Needs an administrator.
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/RoleWithGrants'}}}}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteRole
      summary: Deletes a role and its grants. Needs an administrator.
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/roles/{role}/members:
    parameters:
      - $ref: '#/components/parameters/role'
    post:
      operationId: changeMembers
      summary: Removes and adds up to 50 members. Needs an administrator.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/MemberChanges'}}}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/principals:
    get:
      operationId: listPrincipals
      summary: Lists the clients that log in with a secret. Needs an administrator.
      parameters:
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/pageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Principals'}}}}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: createPrincipal
      summary: Creates a principal. Its secret is shown only here. Needs an administrator.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/NewPrincipal'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Credential'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/principals/{principal}:
    parameters:
      - $ref: '#/components/parameters/principal'
    delete:
      operationId: deletePrincipal
      summary: Deletes a principal, and takes it out of its roles. Needs an administrator.
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/principals/{principal}/rotate:
    parameters:
      - $ref: '#/components/parameters/principal'
    post:
      operationId: rotateSecret
      summary: Gives a principal a new secret. Needs an administrator.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Rotation'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Credential'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/warehouses:
    get:
      operationId: listWarehouses
      summary: Lists the warehouses in which the caller has a grant.
      description: The first page holds all of them.
      parameters:
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/pageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Warehouses'}}}}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: createWarehouse
      summary: Creates an empty warehouse. Needs an administrator.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/NewWarehouse'}}}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/warehouses/{warehouse}:
    parameters:
      - $ref: '#/components/parameters/warehouse'
    put:
      operationId: updateWarehouse
      summary: Replaces the further roots, the storage role, or both. Needs an administrator.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/WarehouseSettings'}}}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteWarehouse
      summary: Deletes an empty warehouse, and no file. Needs an administrator.
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/events:
    get:
      operationId: listCatalogEvents
      summary: Reads the changes to roles, principals and warehouses. Needs an administrator.
      parameters:
        - $ref: '#/components/parameters/withAction'
        - $ref: '#/components/parameters/withChange'
        - $ref: '#/components/parameters/withName'
        - $ref: '#/components/parameters/withPrincipal'
        - $ref: '#/components/parameters/since'
        - $ref: '#/components/parameters/until'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/eventPageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Feed'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/catalog/audit:
    get:
      operationId: listCatalogAudit
      summary: Reads those changes and the denials, oldest first. Needs an administrator.
      parameters:
        - $ref: '#/components/parameters/byPrincipal'
        - $ref: '#/components/parameters/entityId'
        - $ref: '#/components/parameters/since'
        - $ref: '#/components/parameters/until'
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/eventPageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Trail'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/grants:
    parameters:
      - $ref: '#/components/parameters/prefix'
    get:
      operationId: listGrants
      summary: Lists the grants on an object itself. Needs manage on it.
      description: The first page holds all of them.
      parameters:
        - $ref: '#/components/parameters/inNamespace'
        - $ref: '#/components/parameters/onTable'
        - $ref: '#/components/parameters/onView'
        - $ref: '#/components/parameters/onFunction'
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/pageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Grants'}}}}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: setGrant
      summary: Sets a role's one privilege on an object. Needs manage on it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/NewGrant'}}}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/properties:
    parameters:
      - $ref: '#/components/parameters/prefix'
    get:
      operationId: loadWarehouseProperties
      summary: Returns the warehouse's properties. Needs describe on the warehouse.
      responses:
        200:
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [properties]
                properties:
                  properties: {type: object, additionalProperties: {type: string}}
        default: {$ref: '#/components/responses/Error'}
    post:
      operationId: updateWarehouseProperties
      summary: Sets and removes the warehouse's properties. Needs manage on the warehouse.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                updates: {type: object, additionalProperties: {type: string}}
                removals: {type: array, items: {type: string}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/revocations:
    parameters:
      - $ref: '#/components/parameters/prefix'
    post:
      operationId: revokeGrant
      summary: Takes away a role's grant on an object. Needs manage on it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Revocation'}}}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/access:
    parameters:
      - $ref: '#/components/parameters/prefix'
    get:
      operationId: explainAccess
      summary: Explains the caller's privilege on an object, or with manage, anyone's.
      parameters:
        - $ref: '#/components/parameters/inNamespace'
        - $ref: '#/components/parameters/onTable'
        - $ref: '#/components/parameters/onView'
        - $ref: '#/components/parameters/onFunction'
        - $ref: '#/components/parameters/forPrincipal'
        - $ref: '#/components/parameters/group'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Explanation'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/events:
    parameters:
      - $ref: '#/components/parameters/prefix'
    get:
      operationId: listEvents
      summary: Reads a warehouse's changes, oldest first. Needs describe on the warehouse.
      parameters:
        - $ref: '#/components/parameters/withAction'
        - $ref: '#/components/parameters/withChange'
        - $ref: '#/components/parameters/withName'
        - $ref: '#/components/parameters/withPrincipal'
        - $ref: '#/components/parameters/since'
        - $ref: '#/components/parameters/until'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/eventPageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Feed'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/audit:
    parameters:
      - $ref: '#/components/parameters/prefix'
    get:
      operationId: listAudit
      summary: Reads changes, denials and storage access, oldest first. Needs manage on the object.
      parameters:
        - $ref: '#/components/parameters/inNamespace'
        - $ref: '#/components/parameters/onTable'
        - $ref: '#/components/parameters/onView'
        - $ref: '#/components/parameters/onFunction'
        - $ref: '#/components/parameters/byPrincipal'
        - $ref: '#/components/parameters/entityId'
        - $ref: '#/components/parameters/since'
        - $ref: '#/components/parameters/until'
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/eventPageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Trail'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/history:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/table'
    get:
      operationId: listTableHistory
      summary: Reads a table's changes, newest first. Needs describe on it.
      parameters:
        - $ref: '#/components/parameters/withAction'
        - $ref: '#/components/parameters/withChange'
        - $ref: '#/components/parameters/withName'
        - $ref: '#/components/parameters/withPrincipal'
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/eventPageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/History'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/diff:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/table'
    get:
      operationId: compareTableVersions
      summary: Says what changed between two versions of a table. Needs describe on it, and read for what its metadata no longer holds.
      parameters:
        - {name: from, in: query, description: The one before `to` by default. 0 is before the table existed., schema: {type: integer, format: int64, minimum: 0}}
        - {name: to, in: query, description: The latest by default., schema: {type: integer, format: int64, minimum: 1}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Difference'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/dropped:
    parameters:
      - $ref: '#/components/parameters/prefix'
    get:
      operationId: listDropped
      summary: Lists the restorable tables and views that the caller may describe, those with the least time left first.
      parameters:
        - {name: namespace, in: query, description: Levels joined by 0x1F. It goes with name., schema: {type: string}}
        - {name: name, in: query, description: Only those that had this name., schema: {type: string}}
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/pageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/DroppedList'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/undrops:
    parameters:
      - $ref: '#/components/parameters/prefix'
    post:
      operationId: undrop
      summary: Restores a dropped table or view, after checking its files. Needs manage on it, and create on the namespace.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Undrop'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/UndropReport'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/names:
    parameters:
      - $ref: '#/components/parameters/prefix'
    get:
      operationId: listNames
      summary: Lists every namespace, table and view that listNamespaces and listPointers show the caller. Reads no file.
      description: >-
        A namespace is followed by its tables and views, and then by each namespace in it. The reply is a page even
        without a pageToken. A page can be short although more follow, and the last can be empty. A name that exists
        throughout comes exactly once.
      parameters:
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/pageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Names'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/pointers:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
    get:
      operationId: listPointers
      summary: Lists the pointers of the tables and views that the caller may describe. Reads no file.
      parameters:
        - {name: name, in: query, description: Only the pointer of this name., schema: {type: string}}
        - {name: function, in: query, description: Only the pointer of the function of this name., schema: {type: string}}
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/pageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Pointers'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/imports:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
    post:
      operationId: importPointer
      summary: Takes over another catalog's pointer, or catches up with it. Needs what registering does, or manage on what is there.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Import'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ImportReport'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/adoptions:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
    post:
      operationId: adoptPointer
      summary: Makes this catalog the writer of an imported table or view. Needs manage on it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Adoption'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ImportReport'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/exports:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
    post:
      operationId: exportPointer
      summary: Ends this catalog's maintenance of a table and its right to delete the files, before another catalog takes the pointer. Needs manage on it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Export'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Pointer'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/rollback:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/table'
    post:
      operationId: rollBackTable
      summary: Commits a table's earlier state as its next version, after checking its files. Needs write on it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Rollback'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/RollbackReport'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/table'
    get:
      operationId: loadMaintenance
      summary: Reads a table's effective maintenance policy, where its schedule stands, and its health. Needs describe on it.
      parameters:
        - {name: skip-health, in: query, description: Leaves `health` empty and reads no manifest., schema: {type: boolean}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Maintenance'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/runs:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/table'
    get:
      operationId: listMaintenanceRuns
      summary: Lists a table's recorded maintenance runs, newest first. Needs describe on it.
      parameters:
        - $ref: '#/components/parameters/pageToken'
        - $ref: '#/components/parameters/eventPageSize'
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/MaintenanceRuns'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/table'
    post:
      operationId: requestMaintenance
      summary: Queues a run of a table's maintenance. Needs manage on it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/NewMaintenanceRequest'}}}}
      responses:
        202: {description: Queued, content: {application/json: {schema: {$ref: '#/components/schemas/MaintenanceRequest'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/tables/{table}/maintenance/requests/{request}:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/table'
      - {name: request, in: path, required: true, schema: {type: string}}
    get:
      operationId: loadMaintenanceRequest
      summary: Reads a request's progress and results, for 7 days. Needs describe on the table.
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/MaintenanceRequest'}}}}
        default: {$ref: '#/components/responses/Error'}
  /management/v1/{prefix}/namespaces/{namespace}/functions/{function}:
    parameters:
      - $ref: '#/components/parameters/prefix'
      - $ref: '#/components/parameters/namespace'
      - $ref: '#/components/parameters/function'
    put:
      operationId: putFunction
      summary: Creates or replaces a SQL function.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/FunctionMetadata'}}}}
      responses:
        200: {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Function'}}}}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: dropFunction
      summary: Drops a SQL function. Needs manage on it.
      parameters:
        - {name: entity-id, in: query, description: A function with another id counts as missing., schema: {type: string, format: uuid}}
      responses:
        204: {description: Done}
        default: {$ref: '#/components/responses/Error'}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: From POST /v1/oauth/tokens or from an OpenID Connect provider.}
    sigv4: {type: apiKey, in: header, name: Authorization, description: AWS Signature Version 4 for execute-api.}

  parameters:
    prefix: {name: prefix, in: path, required: true, schema: {type: string}, description: A warehouse's name.}
    namespace: {name: namespace, in: path, required: true, schema: {type: string}, description: Levels joined by 0x1F.}
    table: {name: table, in: path, required: true, schema: {type: string}}
    function: {name: function, in: path, required: true, schema: {type: string}}
    role: {name: role, in: path, required: true, schema: {type: string}}
    principal: {name: principal, in: path, required: true, schema: {type: string}}
    warehouse: {name: warehouse, in: path, required: true, schema: {type: string}}
    inNamespace: {name: namespace, in: query, schema: {type: string}, description: Levels joined by 0x1F. Without it the object is the warehouse.}
    onTable: {name: table, in: query, schema: {type: string}, description: A table in that namespace.}
    onView: {name: view, in: query, schema: {type: string}, description: A view in that namespace.}
    onFunction: {name: function, in: query, schema: {type: string}, description: A function in that namespace.}
    forPrincipal: {name: principal, in: query, schema: {$ref: '#/components/schemas/Member'}, description: The caller by default.}
    group: {name: group, in: query, schema: {$ref: '#/components/schemas/Texts'}, description: The groups in that principal's tokens.}
    byPrincipal: {name: principal, in: query, schema: {type: string}, description: An IAM role stands for all its sessions.}
    withAction: {name: action, in: query, schema: {type: string}, description: 'Actions, with commas between. Send every filter again with each page, which can be empty although more follow.'}
    withChange: {name: change, in: query, schema: {type: string}, description: 'Parts of a table, with commas between: schema, spec, sort-order, properties, location, format-version, snapshots, refs.'}
    withName: {name: name, in: query, schema: {type: string}, description: 'Text in the full name, old or new, in any letter case.'}
    withPrincipal: {name: principal, in: query, schema: {type: string}, description: 'Text in the principal, in any letter case. An IAM role stands for all its sessions.'}
    entityId: {name: entity-id, in: query, schema: {type: string, format: uuid}, description: Selects an object that may be gone.}
    since: {name: since, in: query, schema: {type: string}, description: An RFC 3339 time or "now". It is included.}
    until: {name: until, in: query, schema: {type: string}, description: An RFC 3339 time or "now". It is left out.}
    cursor: {name: cursor, in: query, schema: {type: string}, description: From the page before. It carries since and until.}
    pageToken: {name: pageToken, in: query, schema: {type: string}, description: The next-page-token of the page before.}
    pageSize: {name: pageSize, in: query, schema: {type: integer, minimum: 1}}
    eventPageSize: {name: pageSize, in: query, schema: {type: integer, minimum: 1, default: 100}, description: A page holds at most 1000.}

  responses:
    Error:
      description: A refusal or a failure, in Iceberg's shape. After a 500, a change may have landed.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}

  schemas:
    Texts: {type: array, items: {type: string}}
    Name: {type: string, pattern: '^[a-z0-9][a-z0-9._-]{0,63}$'}
    Member: {type: string, pattern: '^(arn|client|oidc|group):.'}
    Members: {type: array, items: {$ref: '#/components/schemas/Member'}}
    Privilege: {description: Each includes those before it., enum: [describe, read, write, create, manage]}
    NextPage: {description: Null on the last page. Another page may be short or empty., type: [string, 'null']}
    Record: {$ref: ../events/event.v1.schema.json}
    Event: {description: A record of a change., $ref: '#/components/schemas/Record', properties: {version: {minimum: 1}}}
    FunctionMetadata: {description: As in Iceberg's specification of SQL UDFs., type: object}
    Error:
      type: object
      required: [error]
      properties:
        error: {$ref: '#/components/schemas/ErrorModel'}
    ErrorModel:
      type: object
      required: [message, type, code]
      properties:
        message: {type: string}
        type: {type: string}
        code: {type: integer, minimum: 400, maximum: 599}
    Caller:
      type: object
      required: [principal, subject, groups, roles, administrator]
      properties:
        principal: {type: string, description: What the audit trail records.}
        subject: {type: string, description: What a role lists.}
        groups: {$ref: '#/components/schemas/Texts'}
        roles: {$ref: '#/components/schemas/Texts'}
        administrator: {type: boolean}
    Role:
      type: object
      required: [name, created-by, created-at, members]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        created-by: {type: string}
        created-at: {type: string, format: date-time}
        members: {$ref: '#/components/schemas/Members'}
    RoleWithGrants:
      type: object
      required: [name, created-by, created-at, members, grants]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        created-by: {type: string}
        created-at: {type: string, format: date-time}
        members: {$ref: '#/components/schemas/Members'}
        grants: {type: array, items: {$ref: '#/components/schemas/Grant'}}
    Roles:
      type: object
      required: [roles, next-page-token]
      properties:
        roles: {type: array, items: {$ref: '#/components/schemas/Role'}}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    NewRole:
      type: object
      required: [name]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        members: {$ref: '#/components/schemas/Members'}
    MemberChanges:
      type: object
      properties:
        add: {$ref: '#/components/schemas/Members'}
        remove: {$ref: '#/components/schemas/Members'}
    Principal:
      type: object
      required: [name, created-by, created-at]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        created-by: {type: string}
        created-at: {type: string, format: date-time}
    Principals:
      type: object
      required: [principals, next-page-token]
      properties:
        principals: {type: array, items: {$ref: '#/components/schemas/Principal'}}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    NewPrincipal:
      type: object
      required: [name]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        roles: {type: array, items: {$ref: '#/components/schemas/Name'}}
    Rotation:
      type: object
      properties:
        grace-seconds: {type: integer, minimum: 0, maximum: 2592000, description: How long the old secret goes on working.}
    Credential:
      type: object
      required: [client-id, client-secret, subject]
      properties:
        client-id: {$ref: '#/components/schemas/Name'}
        client-secret: {type: string}
        subject: {$ref: '#/components/schemas/Member'}
    Warehouse:
      type: object
      required: [name, location, allowed-roots]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        location: {type: string}
        allowed-roots: {$ref: '#/components/schemas/Texts'}
        storage-role: {type: string}
    Warehouses:
      type: object
      required: [warehouses]
      properties:
        warehouses: {type: array, items: {$ref: '#/components/schemas/Warehouse'}}
        rights-digest: {type: string, description: Changes when the caller's roles or their grants do.}
        policy-version: {type: integer, description: 'For an administrator. Grows with each change to a role, grant, principal or warehouse.'}
    NewWarehouse:
      type: object
      required: [name, location]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        location: {type: string}
        allowed-roots: {$ref: '#/components/schemas/Texts'}
        storage-role: {type: string, description: An IAM role's ARN.}
    WarehouseSettings:
      description: What is left out stays. An empty list or text removes.
      type: object
      properties:
        name: {type: string, description: "The warehouse's own, if given."}
        location: {type: string, description: It cannot change.}
        allowed-roots: {$ref: '#/components/schemas/Texts'}
        storage-role: {type: string}
    Object:
      description: The warehouse if it is empty, or a namespace, or one table, view or function in that.
      type: object
      properties:
        namespace: {$ref: '#/components/schemas/Texts'}
        table: {type: string}
        view: {type: string}
        function: {type: string}
    Grant:
      type: object
      required: [role, privilege, warehouse, 'on']
      properties:
        role: {$ref: '#/components/schemas/Name'}
        privilege: {$ref: '#/components/schemas/Privilege'}
        warehouse: {$ref: '#/components/schemas/Name'}
        'on': {$ref: '#/components/schemas/Object'}
    Grants:
      type: object
      required: [grants]
      properties:
        grants: {type: array, items: {$ref: '#/components/schemas/Grant'}}
    NewGrant:
      type: object
      required: [role, privilege, 'on']
      properties:
        role: {$ref: '#/components/schemas/Name'}
        privilege: {$ref: '#/components/schemas/Privilege'}
        'on': {$ref: '#/components/schemas/Object'}
    Revocation:
      type: object
      required: [role, 'on']
      properties:
        role: {$ref: '#/components/schemas/Name'}
        'on': {$ref: '#/components/schemas/Object'}
    Explanation:
      type: object
      required: [caller, privilege, sources]
      properties:
        caller: {$ref: '#/components/schemas/Caller'}
        privilege: {anyOf: [{const: none}, {$ref: '#/components/schemas/Privilege'}]}
        sources: {type: array, items: {$ref: '#/components/schemas/Source'}}
    Source:
      description: A grant to one of the caller's roles, or its ownership of what it created.
      type: object
      required: [owner, privilege, 'on']
      properties:
        role: {$ref: '#/components/schemas/Name'}
        owner: {type: boolean}
        privilege: {$ref: '#/components/schemas/Privilege'}
        'on': {$ref: '#/components/schemas/Object'}
    Feed:
      type: object
      required: [events, cursor, more]
      properties:
        events: {type: array, items: {$ref: '#/components/schemas/Event'}}
        cursor: {type: string, minLength: 1}
        more: {type: boolean, description: Ask again at once. Otherwise poll with the cursor.}
    History:
      type: object
      required: [events, next-page-token]
      properties:
        events: {type: array, items: {$ref: '#/components/schemas/Event'}}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    Origin:
      type: object
      required: [catalog, namespace, name]
      properties:
        catalog: {type: string, description: A stable spelling of the other catalog. Whoever may describe the table sees it.}
        namespace: {type: array, items: {type: string}}
        name: {type: string}
        metadata-location: {type: string, description: The source's pointer when it was last taken over. Only in replies.}
        adopted: {type: boolean, description: Only in replies.}
    Pointer:
      type: object
      required: [kind, namespace, name, entity-id, epoch, version, metadata-location, read-only, delta, shared]
      properties:
        kind: {type: string, enum: [table, view, function]}
        namespace: {type: array, items: {type: string}}
        name: {type: string}
        entity-id: {type: string}
        epoch: {type: integer}
        version: {type: integer}
        metadata-location: {type: string}
        read-only: {type: boolean}
        delta: {type: boolean, description: A Delta UniForm table. A load may serve a newer file.}
        shared: {type: boolean, description: Its locations overlap another table's.}
        source: {$ref: '#/components/schemas/Origin'}
    Names:
      type: object
      additionalProperties: false
      required: [names, next-page-token]
      properties:
        names:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [kind, namespace]
            properties:
              kind: {type: string, enum: [namespace, table, view]}
              namespace: {type: array, items: {type: string}, description: A namespace has its own levels here.}
              name: {type: string, description: Absent for a namespace.}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    Pointers:
      type: object
      required: [pointers, next-page-token]
      properties:
        pointers: {type: array, items: {$ref: '#/components/schemas/Pointer'}}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    Import:
      type: object
      required: [kind, name, metadata-location, source]
      properties:
        kind: {type: string, enum: [table, view]}
        name: {type: string}
        metadata-location: {type: string}
        source: {$ref: '#/components/schemas/Origin'}
        read-only: {type: boolean}
        overwrite: {type: boolean, description: "Take the source's side if both have changed, and bring back what was dropped here."}
        admit-shared: {type: boolean, description: Let it overlap other tables. Only for an administrator.}
        dry-run: {type: boolean, description: Read the file and change nothing. A missing namespace needs manage on the warehouse.}
    Adoption:
      type: object
      required: [name, metadata-location]
      properties:
        name: {type: string}
        metadata-location: {type: string, description: The source's pointer now.}
    Export:
      type: object
      required: [name, to]
      properties:
        name: {type: string}
        to: {type: string, description: 'Names the other catalog in reasons and events, so it must hold no secret. At most 200 bytes.'}
    ImportReport:
      type: object
      required: [outcome, pointer]
      properties:
        outcome: {type: string, enum: [imported, updated, unchanged, ahead, renamed, dropped]}
        pointer: {$ref: '#/components/schemas/Pointer'}
        renamed-to: {type: array, items: {type: string}, description: Set if it was found under another name.}
    Dropped:
      type: object
      required: [entity-id, kind, namespace, name, metadata-location, dropped-by, dropped-at, restorable-until, purge, privilege]
      properties:
        entity-id: {type: string}
        kind: {type: string, enum: [table, view]}
        namespace: {type: array, items: {type: string}}
        name: {type: string}
        metadata-location: {type: string}
        created-by: {type: string}
        created-at: {type: string, format: date-time}
        privilege: {$ref: '#/components/schemas/Privilege', description: The caller's own on it. An undrop needs manage.}
        dropped-by: {type: string}
        dropped-at: {type: string, format: date-time}
        restorable-until: {type: string, format: date-time}
        purge: {type: boolean, description: Whether its files are to be deleted after that.}
    DroppedList:
      type: object
      required: [dropped, next-page-token, drop-retention-ms]
      properties:
        drop-retention-ms: {description: How long a drop that is made now can be undone., type: integer, format: int64}
        dropped: {type: array, items: {$ref: '#/components/schemas/Dropped'}}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    Undrop:
      type: object
      required: [entity-id]
      properties:
        entity-id: {type: string}
        namespace: {type: array, items: {type: string}, description: Its former one by default.}
        name: {type: string, description: Its former one by default.}
        skip-file-check: {type: boolean, description: Look at no file but the metadata file.}
    UndropReport:
      type: object
      required: [kind, namespace, name, entity-id, version, metadata-location, changes, checked-files, unchecked-files, damaged-refs]
      properties:
        kind: {type: string, enum: [table, view]}
        namespace: {type: array, items: {type: string}}
        name: {type: string}
        entity-id: {type: string}
        version: {type: integer}
        metadata-location: {type: string}
        changes: {type: boolean, description: False if it was live under that name already.}
        checked-files: {type: integer}
        unchecked-files: {type: integer, description: Files that are encrypted or outside the table's locations.}
        damaged-refs: {type: integer, description: How many tags and branches other than main lack a file.}
    Rollback:
      type: object
      required: [to-version]
      properties:
        to-version: {type: integer}
        from-version: {type: integer, description: The version that the table must be at.}
        drop-damaged-refs: {type: boolean, description: Give up refs other than main whose files are gone.}
        dry-run: {type: boolean}
    RollbackReport:
      type: object
      required: [from-version, version, changes, removed-snapshots, restored-snapshots, omitted-snapshots, checked-files, unchecked-files, differences, kept, truncated]
      properties:
        from-version: {type: integer}
        version: {type: integer, description: The table's version afterwards.}
        changes: {type: boolean, description: False if the table was in that state already.}
        removed-snapshots: {type: integer}
        restored-snapshots: {type: integer}
        omitted-snapshots: {type: integer, description: Snapshots of the earlier state whose files are gone.}
        checked-files: {type: integer}
        unchecked-files: {type: integer, description: Files that are encrypted or outside the table's locations.}
        differences: {$ref: '#/components/schemas/Difference/properties/changes'}
        kept: {description: A sentence for each guard that stays as it is and differs from the earlier state., type: array, items: {type: string}}
        truncated: {description: Whether a list ends with a count of the rest., type: boolean}
    Maintenance:
      type: object
      required: [policy, paused, running, troubles, health]
      properties:
        policy: {description: The table's maintenance properties with those that it inherits. A job whose switch is absent follows `serac.maintenance`., type: object, additionalProperties: {type: string}}
        paused: {description: Whether a restore has paused maintenance., type: boolean}
        running: {type: boolean}
        runner: {$ref: '#/components/schemas/Runner'}
        next-run-at: {type: string, format: date-time}
        files-stay: {description: Why none of the table's files may be deleted., type: string}
        ignored-switches: {description: Switches that came with the table's metadata file. They do nothing until they are set here., type: array, items: {type: string}}
        troubles:
          description: The jobs whose last run failed or skipped the table. The job is `all` if none could start.
          type: array
          items:
            type: object
            required: [job, failures]
            properties:
              job: {type: string}
              skipped: {type: string}
              error: {type: string}
              failures: {description: In a row., type: integer}
              retry-at: {type: string, format: date-time}
        health:
          description: Judged from the metadata, the policy, the manifests and the last compaction's report. Later releases may add checks.
          type: array
          items:
            type: object
            required: [check, status, text, job, enabled]
            properties:
              check: {description: 'Such as small-files, delete-files, old-snapshots or metadata-files.', type: string}
              status: {enum: [ok, attention, unknown]}
              text: {type: string}
              job: {description: The one that helps., enum: [compact, manifests, expire, orphans]}
              enabled: {description: Whether the policy has the job on., type: boolean}
              obstacle: {description: Why the job could not help. A reason that quotes a file needs read on the table., type: string}
              advice: {description: What to do where one run of the job is not the cure., type: string}
              waits-for: {description: What a scheduled run waits for. A requested one does not wait., type: string}
              waits-until: {description: When that wait ends unless more is written., type: string, format: date-time}
    Difference:
      type: object
      required: [from, to, complete, changes]
      properties:
        from: {type: integer, format: int64}
        to: {type: integer, format: int64}
        complete: {description: False if a change may be missing or lack its detail., type: boolean}
        note: {description: Why it is not complete., type: string}
        event: {$ref: '#/components/schemas/Event', description: That of the later version.}
        changes:
          type: array
          items:
            type: object
            required: [area, sign, text]
            properties:
              area: {enum: [table, name, format, location, schema, partitioning, sorting, data, refs, properties, statistics, encryption, access, maintenance]}
              sign: {enum: ['+', '-', '~']}
              text: {description: A sentence for people. Its wording can change., type: string}
    MaintenanceRuns:
      type: object
      required: [runs, next-page-token]
      properties:
        runs: {type: array, items: {$ref: '../events/event.v1.schema.json#/$defs/run'}}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    Runner:
      description: Set if this server runs no maintenance. With `elsewhere` another on the same state may; with `none` no other can.
      enum: [elsewhere, none]
    MaintenanceJobs:
      description: Empty for those that are switched on.
      type: array
      items: {enum: [compact, manifests, expire, orphans]}
    NewMaintenanceRequest:
      type: object
      properties:
        jobs: {$ref: '#/components/schemas/MaintenanceJobs'}
        dry-run: {type: boolean}
    MaintenanceRequest:
      type: object
      required: [id, jobs, dry-run, requested-by, requested-at, status, results]
      properties:
        id: {type: string}
        jobs: {$ref: '#/components/schemas/MaintenanceJobs'}
        dry-run: {type: boolean}
        requested-by: {type: string}
        requested-at: {type: string, format: date-time}
        status: {enum: [queued, running, finished, failed]}
        runner: {$ref: '#/components/schemas/Runner'}
        error: {description: Why jobs could not be started., type: string}
        progress:
          type: object
          required: [job, stage, done, total]
          properties:
            job: {type: string}
            stage: {type: string}
            done: {type: integer}
            total: {description: 0 if it is not known., type: integer}
        results:
          type: array
          items:
            type: object
            required: [job, counts, more]
            properties:
              job: {type: string}
              counts: {type: object, additionalProperties: {type: integer}}
              kept-for: {description: The tables for which files were kept., type: array, items: {type: string}}
              skipped: {type: string}
              error: {type: string}
              more: {description: The job has not reached its end., type: boolean}
    Trail:
      type: object
      required: [events, next-page-token]
      properties:
        events: {type: array, items: {$ref: '#/components/schemas/Record'}}
        next-page-token: {$ref: '#/components/schemas/NextPage'}
    Function:
      type: object
      required: [metadata-location, metadata]
      properties:
        metadata-location: {type: string}
        metadata: {$ref: '#/components/schemas/FunctionMetadata'}
