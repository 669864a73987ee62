rule simulate:
    """Make one batch of simulated scans."""
    output:
        touch(layout.simulated_batch("{batch}")),
    log:
        layout.log("simulate/{batch}"),
    resources:
        mem_mb=needs.memory(1500),
        runtime=needs.runtime(200),
    params:
        batches=scan_batches,
        state=[config["simulate"], settings.seed, settings.mri.scheme],
    script:
        "../scripts/simulate.py"
