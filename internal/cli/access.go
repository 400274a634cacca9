package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/item"
)

type explanation struct {
	Allowed bool `json:"allowed"`
	api.Explanation
	// Hidden says that the caller cannot see the object, if there is one.
	Hidden bool `json:"hidden"`
	// Remedy is a command that would allow it.
	Remedy string `json:"remedy,omitempty"`
}

type explainFlags struct {
	principal string
	groups    []string
}

func newAccessCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain PRIVILEGE KIND NAME",
		Short: "Say whether someone has a privilege on an object, and why",
		Long: "Say whether someone has a privilege on an object, and why, or which grant would give it.\n" +
			"The exit status is 0 for yes and 2 for no.\n" + privilegeHelp + "\n\n" + objectHelp,
		Example:           "  serac access explain write table sales.orders --principal client:etl",
		Args:              takes(3, 3),
		ValidArgsFunction: inTurn(completePrivilege, completeKind, completeObject),
	}
	var f explainFlags
	cmd.Flags().StringVar(&f.principal, "principal", "", "ask about this `member` instead of yourself, which needs manage on the object")
	cmd.Flags().StringArrayVar(&f.groups, "group", nil, "a `group` in that member's tokens; can be repeated")
	return group("access", "Find out who may do what", managing(cmd, f.run))
}

func (f *explainFlags) run(ctx context.Context, s *session, args []string) error {
	need, err := access.ParsePrivilege(args[0])
	switch {
	case err != nil:
		return misused(err)
	case f.principal == "" && len(f.groups) > 0:
		return misuse("--group goes with --principal")
	case need == access.Create && args[1] != "warehouse" && args[1] != "namespace":
		return misuse("create is a privilege on a namespace or a warehouse: ask about the one that would hold it")
	}
	on, e, err := f.ask(ctx, s, args[1], args[2])
	if err != nil {
		return err
	}
	warehouse := cmp.Or(s.Prefix(), s.warehouse, item.DefaultWarehouse)
	held, _ := access.ParsePrivilege(e.Privilege) // "none" is not one that can be granted
	e.Allowed = held >= need
	if !e.Allowed {
		e.Remedy = s.remedy(need, on, warehouse, e.Caller)
	}
	if err := s.show(e, e.sentences(need, on, warehouse)...); err != nil || e.Allowed {
		return err
	}
	return errNo
}

func (f *explainFlags) ask(ctx context.Context, s *session, kind, name string) (on api.Object, e explanation, err error) {
	on, err = s.find(ctx, kind, name)
	if err == nil {
		e.Explanation, err = s.ExplainAccess(ctx, on, f.principal, f.groups)
	}
	refusal, refused := errors.AsType[*client.Error](err)
	if !refused || f.principal != "" || refusal.Type == "" || refusal.Status != http.StatusForbidden && refusal.Status != http.StatusNotFound {
		return on, e, err
	}
	// Only an administrator's "not found" is sure to mean what it says.
	me, whoErr := s.WhoAmI(ctx)
	if whoErr != nil || me.Administrator {
		return on, e, err
	}
	return on, explanation{Explanation: api.Explanation{Caller: me, Privilege: access.None.String()}, Hidden: true}, nil
}

func (s *session) remedy(need access.Privilege, on api.Object, warehouse string, who api.Caller) string {
	kind, name := objectWords(on, warehouse)
	role := "ROLE"
	if len(who.Roles) == 1 {
		role = who.Roles[0]
	}
	command := s.suggest("grant %s --to %s %s %s", need, shellWord(role), kind, shellWord(name))
	if len(who.Roles) == 0 {
		command = s.suggest("role add ROLE %s", shellWord(who.Subject)) + " && " + command
	}
	return command
}

func (e explanation) sentences(need access.Privilege, on api.Object, warehouse string) (lines prose) {
	if e.Allowed {
		lines.say("Yes: %s has %s on the %s.", e.Caller.Subject, need, objectName(on, warehouse))
	} else {
		lines.say("No: %s does not have %s on the %s.", e.Caller.Subject, need, objectName(on, warehouse))
	}
	switch {
	case e.Caller.Administrator:
		lines.say("  It is an administrator, and may do everything.")
	case len(e.Caller.Roles) == 0:
		lines.say("  It is a member of no role.")
	case e.Hidden:
		lines.say("  None of its roles (%s) has a grant that reaches the object, or the object does not exist.", list(e.Caller.Roles))
	case len(e.Sources) == 0:
		lines.say("  None of its roles (%s) has a grant on the object or on what holds it.", list(e.Caller.Roles))
	}
	for _, source := range e.Sources {
		if source.Owner {
			lines.say("  It has %s as the creator of the %s.", source.Privilege, objectName(source.On, warehouse))
		} else {
			lines.say("  Its role %s has %s on the %s.", source.Role, source.Privilege, objectName(source.On, warehouse))
		}
	}
	if !e.Allowed {
		lines.say("This would allow it, and everyone else in the role:")
		lines.say("  %s", e.Remedy)
	}
	return lines
}

func newWhoAmICommand() *cobra.Command {
	return managing(&cobra.Command{
		Use: "whoami", Short: "Show who the catalog takes you for", Example: "  serac whoami", Args: takes(0, 0),
		Long: "Show who the catalog takes you for. It needs no grant.\n" +
			"The principal is what the audit trail records, and the member is what a role lists.",
	}, func(ctx context.Context, s *session, _ []string) error {
		me, err := s.WhoAmI(ctx)
		if err != nil {
			return err
		}
		return s.show(me, []string{"Principal", me.Principal}, []string{"Member", me.Subject}, []string{"Groups", list(me.Groups)},
			[]string{"Roles", list(me.Roles)}, []string{"Administrator", strconv.FormatBool(me.Administrator)})
	})
}
