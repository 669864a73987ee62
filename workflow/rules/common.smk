def per_scan_batch(path):
    return [path(batch) for batch in range(planning.scan_batches(inputs))]


def planned(step, path):
    def files(wildcards):
        plan = read_json(checkpoints.plan_pairs.get().output.plan)
        return [path(batch) for batch in range(plan[step]["batches"])]

    return files


def measurements_of(study):
    return [layout.divergences] * (study != "biomarkers") + [layout.panel] * (study != "mri")


def measurements(wildcards):
    return measurements_of(wildcards.study)


def experiment_state(wildcards):
    return states.experiment(inputs, wildcards.study)


def fold_megabytes(wildcards):
    return needs.fold_megabytes(inputs, wildcards.study)


def reported(path, exhibit):
    return report(str(path), category=catalogue.STUDY_TITLES[exhibit.study], labels={"title": exhibit.title})


def image_step(name):
    return [sys.executable, "-m", "brainkin.study.imaging", name, settings.output]
