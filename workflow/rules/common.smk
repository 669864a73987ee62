def per_scan_batch(path):
    return [path(batch) for batch in range(scan_batches)]


def planned(step, path):
    def files(wildcards):
        plan = read_json(checkpoints.plan_pairs.get().output.plan)
        return [path(batch) for batch in range(plan[step]["batches"])]

    return files


def measurements(wildcards):
    parts = {"mri": [layout.divergences], "biomarkers": [layout.panel], "fused": [layout.divergences, layout.panel]}
    return parts[wildcards.study]


def experiment_state(wildcards):
    return states.experiment(inputs, wildcards.study)


def fold_megabytes(wildcards):
    return needs.fold_megabytes(inputs, wildcards.study)


def fold_seconds(wildcards):
    return needs.fold_seconds(inputs, wildcards.study)


def reported(path, exhibit):
    return report(str(path), category=catalogue.STUDY_TITLES[exhibit.study], labels={"title": exhibit.title})


def batch_command(module, step):
    return [planning.PYTHON, "-m", "brainkin.study.batch", module, step, settings.output]
