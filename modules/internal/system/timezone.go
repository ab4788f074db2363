package system

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

const (
	zonesFolder = "/usr/share/zoneinfo/"
	localTime   = "/etc/localtime"
)

func timezoneModule() *module.Module {
	return &module.Module{
		Name:    "timezone",
		Aliases: []string{"community.general.timezone"},
		Summary: "Sets the host's time zone: with timedatectl or, where that does not work, in /etc/localtime and /etc/timezone.",
		Args: []module.Arg{
			module.Word("name", "The zone, such as Europe/Paris."),
			module.Choice("hwclock", "Which time the hardware clock keeps.", "UTC", "local").WithoutDefault().WithAlias("rtc"),
		},
		Check: func(c *module.Call) error {
			if !c.Args.Has("name") && !c.Args.Has("hwclock") {
				return errors.New("give name or hwclock")
			}
			return nil
		},
		ChangesFacts: true,
		Probes: func(c *module.Call) []module.Probe {
			return []module.Probe{clockProbe(), module.Stat(zonesFolder + c.Args.String("name"))}
		},
		Plan: planTimezone,
	}
}

func clockProbe() module.Probe {
	return module.Query("timedatectl", "show", "-p", "Timezone", "-p", "LocalRTC")
}

func planTimezone(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	zone, local := c.Args.String("name"), c.Args.String("hwclock") == "local"
	if at, err := fileplan.Locate(ctx, c, zonesFolder+zone, true); zone != "" && !at.IsRegular() {
		return plan, cmp.Or(err, module.Missingf("the host has no time zone %s. Is tzdata installed?", zone))
	}
	found, err := c.Host.Look(ctx, clockProbe())
	if err != nil {
		return plan, err
	}
	if found.Status != 0 {
		return planZoneFiles(ctx, c, zone, local)
	}
	var commands []module.Command
	_, rest, _ := strings.Cut(string(found.Output), "Timezone=")
	if current, _, _ := strings.Cut(rest, "\n"); zone != "" && zone != current {
		commands = append(commands, module.Argv("timedatectl", "set-timezone", zone))
		c.AddDiff(&plan.Result, module.Diff{Name: "time zone", Before: current + "\n", After: zone + "\n"})
	}
	if c.Args.Has("hwclock") && local != strings.Contains(string(found.Output), "LocalRTC=yes") {
		commands = append(commands, module.Argv("timedatectl", "set-local-rtc", yesOrNo(local)))
	}
	return c.Running(plan, commands), nil
}

func planZoneFiles(ctx context.Context, c *module.Call, zone string, local bool) (plan module.Plan, err error) {
	if zone != "" {
		err = planZoneLink(ctx, c, &plan, zone)
	}
	if err != nil || !c.Args.Has("hwclock") {
		return plan, err
	}
	adjustment, err := c.ReadText(ctx, module.Read("/etc/adjtime"))
	if err != nil || local == strings.Contains(adjustment, "LOCAL") {
		return plan, err
	}
	flag := "--utc"
	if local {
		flag = "--localtime"
	}
	return c.Running(plan, []module.Command{module.Argv("hwclock", "--systohc", flag)}), nil
}

func planZoneLink(ctx context.Context, c *module.Call, plan *module.Plan, zone string) error {
	link, err := fileplan.Locate(ctx, c, localTime, false)
	if err == nil && !strings.HasSuffix(link.Target, zonesFolder+zone) {
		err = fileplan.PlanLink(ctx, c, plan, link, zonesFolder+zone, fileplan.Attributes{})
	}
	if err != nil {
		return err
	}
	return fileplan.PlanEdit(ctx, c, plan, "/etc/timezone", true, fileplan.Writing{}, func(text string) (string, error) {
		if text == "" || strings.TrimSpace(text) == zone { // Only some systems have this file.
			return text, nil
		}
		return zone + "\n", nil
	})
}
