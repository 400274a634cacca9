package env

import (
	"context"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/serac-catalog/serac/internal/server/identity"
	"github.com/serac-catalog/serac/internal/server/lambda"
)

func tokenSettings(settings lambda.Settings) (*identity.Config, error) {
	if !settings.BearerTokens {
		return nil, nil
	}
	life, err := duration("SERAC_TOKEN_LIFETIME")
	return &identity.Config{TokenLife: life, OIDC: identity.OIDC{
		Issuer: os.Getenv("SERAC_OIDC_ISSUER"), Audience: os.Getenv("SERAC_OIDC_AUDIENCE"), GroupsClaim: os.Getenv("SERAC_OIDC_GROUPS_CLAIM"),
	}}, err
}

// gatewaySecret returns nil behind a stand-in, whose settings name no secret.
func gatewaySecret(cloud aws.Config, settings lambda.Settings) *lambda.Secret {
	if settings.SecretID == "" {
		return nil
	}
	return lambda.NewSecret(func(ctx context.Context) (string, error) {
		out, err := secretsmanager.NewFromConfig(cloud).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &settings.SecretID})
		if err != nil {
			return "", err
		}
		return aws.ToString(out.SecretString), nil
	})
}
