def per_scan_batch(path):
    return [path(batch) for batch in range(planning.scan_batches(inputs))]


def compared_batches(wildcards):
    plan = read_json(checkpoints.plan_pairs.get().output.plan)
    return [layout.compared_batch(batch) for batch in range(plan["batches"])]


def study_data(wildcards):
    return {"mri": [layout.divergences], "biomarkers": [layout.panel]}[wildcards.study]
