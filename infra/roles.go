package infra

import (
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/server/rest"
)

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
