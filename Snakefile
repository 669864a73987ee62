include: "workflow/Snakefile"


# Without a default target here, Snakemake would run nothing and report success.
rule default:
    default_target: True
    input:
        rules.all.input,
