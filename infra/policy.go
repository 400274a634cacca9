package infra

import (
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/server/rest"
)

// The resources that a role can be given, as the template spells them.
const (
	existingTable   = "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}"
	existingBucket  = "arn:${AWS::Partition}:s3:::${ExistingBucketName}"
	storeTable      = `!If [CreatesTable, !GetAtt StoreTable.Arn, !Sub "` + existingTable + `"]`
	feedIndex       = `!If [CreatesTable, !Sub "${StoreTable.Arn}/index/feed", !Sub "` + existingTable + `/index/feed"]`
	warehouseBucket = `!If [CreatesBucket, !GetAtt WarehouseBucket.Arn, !Sub "` + existingBucket + `"]`
	warehouseFiles  = `!If [CreatesBucket, !Sub "${WarehouseBucket.Arn}/${WarehousePrefix}/*", !Sub "` + existingBucket + `/${WarehousePrefix}/*"]`
)

// The resources of the allowed roots. CloudFormation cannot map over a list, but a Split
// and a Join replace one text by another. A Join's delimiter must be a literal, so the
// partition is a wildcard, which adds nothing since no role works outside its own.
const (
	rootARNs = `!Join ["arn:*:s3:::", !Split ["s3://", !Ref AllowedRoots]]`
	// rootFiles puts /* after each root.
	rootFiles = `!Split [",", !Join ["", [!Join ["/*,", !Split [",", ` + rootARNs + `]], "/*"]]]`
	// rootBuckets cuts each root at its slashes. The folders become ARNs of objects, on
	// which s3:ListBucket allows nothing.
	rootBuckets = `!Split [",", !Join [",arn:*:s3:::unused/", !Split ["/", ` + rootARNs + `]]]`
)

// grants turns needs into IAM actions, grouped by resource. A transaction has no
// action of its own: IAM judges each of its parts.
var grants = []struct {
	need             rest.Needs
	action, resource string
}{
	{rest.GetItems, "dynamodb:GetItem", storeTable},
	{rest.GetItems, "dynamodb:BatchGetItem", storeTable},
	{rest.QueryItems, "dynamodb:Query", storeTable},
	{rest.CheckItems, "dynamodb:ConditionCheckItem", storeTable},
	{rest.PutItems, "dynamodb:PutItem", storeTable},
	{rest.UpdateItems, "dynamodb:UpdateItem", storeTable},
	{rest.DeleteItems, "dynamodb:DeleteItem", storeTable},
	{rest.PlanScans, "lambda:InvokeFunction", "!GetAtt PlanWorkerFunction.Arn"},
	{rest.QueryFeed, "dynamodb:Query", feedIndex},
	{rest.ReadFiles, "s3:GetObject", warehouseFiles},
	{rest.WriteFiles, "s3:PutObject", warehouseFiles},
	{rest.DeleteFiles, "s3:DeleteObject", warehouseFiles},
	// Without this, S3 answers 403 instead of 404 for a missing file.
	{rest.ReadFiles, "s3:ListBucket", warehouseBucket},
}

// administer is the one function that changes roles and clients.
const administer = "administer"

// administeredPartitions say who is an administrator, and what a client's secret is.
var administeredPartitions = []string{item.RolePartition, item.ClientPartition}

const (
	viaS3       = `StringEquals: {"kms:ViaService": !Sub "s3.${AWS::Region}.amazonaws.com"}`
	viaAnyS3    = `StringLike: {"kms:ViaService": "s3.*.amazonaws.com"}`
	viaLogs     = `StringEquals: {"kms:ViaService": !Sub "logs.${AWS::Region}.amazonaws.com"}`
	viaAnyStore = `StringEquals: {"kms:ViaService": [!Sub "dynamodb.${AWS::Region}.amazonaws.com", !Sub "s3.${AWS::Region}.amazonaws.com"]}`
)

// statement allows or denies actions on one resource.
type statement struct {
	// If names the template's condition under which the statement exists.
	If       string
	Deny     bool
	Actions  []string
	Resource string
	// Condition is IAM's, as one line of YAML.
	Condition string
}

// Statements returns the function's policy, but for logs and traces.
func (f function) Statements() []statement {
	var all []statement
	for _, g := range grants {
		if !f.Needs.Has(g.need) {
			continue
		}
		if len(all) == 0 || all[len(all)-1].Resource != g.resource {
			all = append(all, statement{Resource: g.resource})
		}
		last := &all[len(all)-1]
		last.Actions = append(last.Actions, g.action)
	}
	all = append(append(all, inRoots(all)...), f.partitionStatements()...)

	// DynamoDB decrypts its table key as the caller, for reads and writes alike.
	keyActions := []string{"kms:Decrypt"}
	if f.Needs.Has(rest.WriteFiles) {
		keyActions = append(keyActions, "kms:GenerateDataKey")
	}
	all = append(all, statement{If: "HasKey", Actions: keyActions, Resource: "!Ref KmsKeyArn", Condition: viaAnyStore}, logsKey)
	if f.Plans() {
		all = append(all, readsAccountLimit)
	}
	if f.touchesFiles() {
		all = append(all, rootKeys(keyActions))
	}
	if f.UsesStorageRoles() {
		all = append(all, statement{If: "HasStorageRoles", Actions: []string{"sts:AssumeRole"}, Resource: `!Split [",", !Ref StorageRoleArns]`})
	}
	return all
}

// partitionStatements confine writes by partition key, which IAM checks for each part
// of a transaction.
func (f function) partitionStatements() (all []statement) {
	var only, never, writes []string
	if f.Needs.Has(rest.AppendAudit) && !f.Needs.Has(rest.PutItems) {
		only = append(only, item.AuditPrefix+"*")
	}
	if f.Needs.Has(rest.KeepPlans) {
		only = append(only, item.PlanPrefix+"*")
	}
	if f.Needs.Has(rest.PublishKeys) {
		only = append(only, item.SigningKeyPartition)
	} else {
		never = append(never, item.SigningKeyPartition)
	}
	if f.Name != administer {
		never = append(never, administeredPartitions...)
	}
	for _, g := range grants {
		if f.Needs.Has(g.need) && g.need&(rest.PutItems|rest.UpdateItems|rest.DeleteItems) != 0 {
			writes = append(writes, g.action)
		}
	}
	if only != nil {
		all = append(all, statement{Actions: []string{"dynamodb:PutItem"}, Resource: storeTable, Condition: leadingKeys("ForAllValues:StringLike", only)})
	}
	if writes != nil && never != nil {
		all = append(all, statement{Deny: true, Actions: writes, Resource: storeTable, Condition: leadingKeys("ForAnyValue:StringEquals", never)})
	}
	return all
}

func leadingKeys(operator string, partitions []string) string {
	return `"` + operator + `": {"dynamodb:LeadingKeys": ["` + strings.Join(partitions, `", "`) + `"]}`
}

// inRoots allows in the allowed roots what some statements allow in the warehouse.
func inRoots(statements []statement) (all []statement) {
	counterparts := map[string]string{warehouseFiles: rootFiles, warehouseBucket: rootBuckets}
	for _, s := range statements {
		if resource, ok := counterparts[s.Resource]; ok {
			all = append(all, statement{If: "HasRoots", Actions: s.Actions, Resource: resource})
		}
	}
	return all
}

// rootKeys allows S3 of any region, since a key is in that of its bucket.
func rootKeys(actions []string) statement {
	return statement{If: "HasRootKeys", Actions: actions, Resource: `!Split [",", !Ref AllowedRootKeyArns]`, Condition: viaAnyS3}
}

// These are the policies of the roles that serve no route.

// opensWarehouses is what any work in a warehouse but the default one needs: they are listed.
const opensWarehouses = rest.GetItems | rest.QueryItems

// readsAccountLimit lets a function learn how many workers the account has room for.
// Lambda has no narrower resource for it.
var readsAccountLimit = statement{Actions: []string{"lambda:GetAccountSettings"}, Resource: `"*"`}

// logsKey lets a function write to a log group under the stack's key, which CloudWatch Logs uses as its caller.
var logsKey = statement{
	If: "HasKey", Actions: []string{"kms:Encrypt", "kms:Decrypt", "kms:GenerateDataKey", "kms:DescribeKey"}, Resource: "!Ref KmsKeyArn", Condition: viaLogs,
}

// MaintainStatements returns what maintenance may do: commit, follow the journal for loans, and delete files.
func (stack) MaintainStatements() []statement {
	items := opensWarehouses | rest.QueryFeed | rest.CheckItems | rest.PutItems | rest.UpdateItems | rest.DeleteItems
	return append(function{rest.Function{Needs: items | rest.ReadFiles | rest.WriteFiles | rest.DeleteFiles}}.Statements(), readsAccountLimit)
}

// MirrorStatements returns what the Glue mirror may do in the catalog, which is to read.
func (stack) MirrorStatements() []statement {
	return function{rest.Function{Needs: opensWarehouses | rest.ReadFiles}}.Statements()
}

// PlanWorkerStatements returns what the planner's worker may do, which is to read and to keep plans.
func (stack) PlanWorkerStatements() []statement {
	return function{rest.Function{Needs: opensWarehouses | rest.ReadFiles | rest.KeepPlans}}.Statements()
}

// StorageStatements returns the policy of the default warehouse's storage role.
func (stack) StorageStatements() []statement {
	files := []statement{
		{Actions: []string{"s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"}, Resource: warehouseFiles},
		{Actions: []string{"s3:ListBucket"}, Resource: warehouseBucket},
	}
	keyActions := []string{"kms:Decrypt", "kms:GenerateDataKey"}
	return append(append(files, inRoots(files)...),
		statement{If: "HasKey", Actions: keyActions, Resource: "!Ref KmsKeyArn", Condition: viaS3}, rootKeys(keyActions))
}

// RelayStatements returns what the relay may do in the catalog: see that a record is in the journal.
func (stack) RelayStatements() []statement {
	return []statement{{Actions: []string{"dynamodb:GetItem"}, Resource: storeTable, Condition: leadingKeys("ForAllValues:StringLike", []string{item.JournalPrefix + "*"})}}
}
