/sandbox_image/a restrict_oom_score_adj = true
/SystemdCgroup/a NoNewKeyring = true
