# Written by tests/examples.py. Do not edit.
notebooks:
  00_edit_lattice:
  - output_dir = "results"
  - |-
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    from hardattn import Action, Lattice, explore
    from hardattn.course import check, show_source, spelling_pairs
    from hardattn.runs import write_metrics
    from hardattn.views import plot_lattice, rows_table
  - |-
    source, target = "sing", "sang"
    d = np.add.outer(range(len(source) + 1), range(len(target) + 1))  # right for i = 0 and for j = 0
    for i, x in enumerate(source, start=1):
        for j, t in enumerate(target, start=1):
            d[i, j] = min(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + (x != t))
    pd.DataFrame(d, index=["", *source], columns=["", *target])
  - |-
    policy = {
        Action.DELETE: 0.25,
        Action.COPY_SHIFT: 0.35,
        Action.SUBSTITUTION: 0.1,
        Action.COPY: 0.05,
        Action.INSERTION: 0.2,
    }


    def show(stage, source, target):
        explorer = explore(policy, source, target)
        explorer.stage = stage
        return explorer


    show("Paths", "a", "a")
  - |-
    tiny = Lattice.from_policy(["a"], ["a"], policy)
    paths = tiny.top_paths(tiny.path_count)
    for path in paths:
        print(f"{np.exp(path.log_prob):.6f} ", *(step.action.label for step in path.steps))
    print(f"{sum(np.exp(path.log_prob) for path in paths):.6f}  in all")
  - |-
    word = list("uncopyrightable")
    lengths = range(1, len(word) + 1)
    counts = [Lattice.from_policy(word[:n], word[:n], policy).path_count for n in lengths]

    _, ax = plt.subplots(figsize=(6, 3), layout="constrained")
    ax.semilogy(lengths, counts, "o-", label="paths")
    ax.semilogy(lengths, [(n + 2) * (n + 1) for n in lengths], "s-", label="states")
    ax.set(xlabel="letters in the word", xticks=lengths)
    ax.legend(frameon=False)
    plt.show()
  - show("Forward", "go", "goes")
  - show_source("lattice.plain.forward")
  - show("Backward", "go", "goes")
  - show("Posterior", "sing", "sang")
  - show("Forward", "sing", "sang")
  - |-
    pairs = spelling_pairs()
    rows_table(pairs).iloc[::6]
  - |-
    letters = ["SOS", *sorted({x for word in pairs.sources for x in word}), "EOS"]
    sounds = sorted({t for word in pairs.targets for t in word})
    columns = ["delete", *(f"→{t}" for t in sounds), *(f"+{t}" for t in sounds)]


    def entries(word, spoken):
        """Where each arc (i, j, action) finds its probability in the table."""
        for i, x in enumerate(["SOS", *word, "EOS"]):
            for j in range(len(spoken) + 1):
                yield (i, j, Action.DELETE), (letters.index(x), 0)
            for j, t in enumerate(spoken):
                yield (i, j, Action.SUBSTITUTION), (letters.index(x), columns.index(f"→{t}"))
                yield (i, j, Action.INSERTION), (letters.index(x), columns.index(f"+{t}"))


    def lattice_of(word, spoken, table):
        probabilities = np.zeros((len(word) + 2, len(spoken) + 1, len(Action)))
        for arc, entry in entries(word, spoken):
            probabilities[arc] = table[entry]
        return Lattice.from_policy(word, spoken, probabilities)


    def one_round(table):
        counts = np.zeros_like(table)
        for word, spoken in zip(pairs.sources, pairs.targets, strict=True):
            posterior = lattice_of(word, spoken, table).posterior
            for arc, entry in entries(word, spoken):
                counts[entry] += posterior[arc]
        return counts / counts.sum(axis=1, keepdims=True)


    tables = [np.full((len(letters), len(columns)), 1 / len(columns))]
    for _ in range(20):
        tables.append(one_round(tables[-1]))
  - |-
    _, axes = plt.subplots(1, 4, figsize=(11, 3.6), layout="constrained")
    for rounds, ax in zip([0, 1, 2, 20], axes, strict=True):
        plot_lattice(lattice_of(list("pane"), ["P", "A", "N"], tables[rounds]), ax=ax)
        ax.set_title(f"round {rounds}")
    plt.show()
  - |-
    _, ax = plt.subplots(figsize=(9, 4.6), layout="constrained")
    plt.colorbar(ax.imshow(tables[-1], cmap="Blues", aspect="auto"), label="probability")
    ax.set_xticks(range(len(columns)), columns, rotation=90)
    ax.set_yticks(range(len(letters)), letters)
    plt.show()
  - |-
    probabilities = np.tile([policy[action] for action in Action], (4, 5, 1))  # (i, j, action)
    before = Lattice.from_policy(list("go"), list("goes"), probabilities)
    epsilon, lines = 1e-6, []
    for i, j, action in [(1, 0, Action.COPY_SHIFT), (2, 1, Action.COPY), (3, 2, Action.INSERTION)]:
        nudged = probabilities.copy()
        nudged[i, j, action] *= np.exp(epsilon)
        after = Lattice.from_policy(list("go"), list("goes"), nudged)
        slope = (after.log_prob - before.log_prob) / epsilon
        lines.append((i, j, action.label, slope, before.posterior[i, j, action]))
    gradients = pd.DataFrame(lines, columns=["i", "j", "action", "gradient", "posterior"])
    gradients.round(5)
  - |-
    def path_probability(actions, policy):
        return ...


    check(path_probability)
  - |-
    def count_paths(m, n):
        return ...


    check(count_paths)
  - |-
    def delete_posterior(alpha, beta, p_delete, i, j):
        return ...


    check(delete_posterior)
  - |-
    write_metrics(
        output_dir, "00_edit_lattice", path_counts=counts, gradients=gradients.to_dict("records")
    )
  01_prepare_data:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # such as {"sheet": "Nouns"}, for train_file
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    output_dir = "results"
  - |-
    from hardattn.views import choose_data

    choose_data()
  - |-
    import matplotlib.pyplot as plt
    import pandas as pd

    from hardattn.course import check
    from hardattn.runs import load_data, write_metrics
    from hardattn.views import pick_data, plot_lengths, rows_table, summary_table

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
    rows_table(data.train).head(8)
  - |-
    print(data.description, end="\n\n")
    print("source:", data.train.sources[0])
    print("target:", data.train.targets[0])
    print("tags:  ", data.train.features[0] if data.train.features else "none")
  - |-
    summary = summary_table(data)
    summary
  - |-
    plot_lengths(data.train)
    plt.show()
  - |-
    def lattice_size(sources, targets):
        return ...


    check(lattice_size)
  - |-
    def share_seen(train, test):
        return ...


    check(share_seen)
  - |-
    write_metrics(
        output_dir,
        "01_prepare_data",
        data=data.name,
        read_as=data.description,
        splits=summary.to_dict(),
    )
  02_train_autoregressive:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"seed": 1, "hidden_size": 256}
    full_training = False  # True trains longer, for the best accuracy
    output_dir = "results"
  - |-
    import numpy as np
    import pandas as pd

    from hardattn.course import check
    from hardattn.runs import choose_example, load_data, report_model, train_or_reuse
    from hardattn.views import alignment_table, nbest_table, pick_data, rows_table

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
    rows_table(data.train).head()
  - |-
    rng, size = np.random.default_rng(0), 8
    h_i, s_j, f = rng.normal(size=(3, size))
    U, V = rng.normal(size=(2, size, size)) / size
    actions = ["Delete", "CopyShift", "Copy", "Substitution a", "Insertion a"]  # for one letter, a
    W = rng.normal(size=(len(actions), size))

    logits = W @ np.maximum(0, U @ h_i + V @ s_j + f)
    policy = np.exp(logits) / np.exp(logits).sum()
    pd.DataFrame({"logit": logits, "probability": policy}, index=actions).round(2)
  - |-
    model, model_file = train_or_reuse(
        data, settings, output_dir=output_dir, full_training=full_training
    )
  - report_model(model, model_file, data, output_dir=output_dir, notebook="02_train_autoregressive")
  - |-
    rows = rows_table(data.dev, model.predict(data.dev.sources, data.dev.features))
    rows[rows["prediction"] != rows["target"]].head(8)
  - |-
    source, target, tags = choose_example(data)
    features = None if tags is None else [tags]
    [result] = model.predict([source], features)
    print("target:    ", *target)
    print("prediction:", *result.prediction)
    alignment_table(result.alignment)
  - |-
    [hypotheses] = model.nbest([source], features)
    nbest_table(hypotheses).round(4)
  - |-
    def replay(source, steps):
        return ...


    check(replay)
  - |-
    def log_add(a, b):
        return ...


    check(log_add)
  03_train_fixed_tau:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"tau": 4, "seed": 1}
    full_training = False  # True trains longer, for the best accuracy
    output_dir = "results"
  - |-
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    from hardattn import load_corpus
    from hardattn.course import check, show_source
    from hardattn.runs import choose_example, load_data, report_model, train_decoder
    from hardattn.views import pick_data, plot_slot_use, slot_table, tau_table

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
  - |-
    logits = np.array([1.0, 2.0, 0.5, 1.0, 2.0])
    mask = np.array([0, 0, 0, -np.inf, -np.inf])
    slots = {"any slot": np.exp(logits), "last slot": np.exp(logits + mask)}
    table = pd.DataFrame(slots, index=["Delete", "CopyShift", "Substitution", "Copy", "Insertion"])
    (table / table.sum()).round(2)
  - show_source("lattice.actions.next_state")
  - tau_table(data.train)
  - tau_table(load_corpus("toy-harmony").train)
  - |-
    model, model_file = train_decoder(
        data, "fixed", settings, output_dir=output_dir, full_training=full_training
    )
    report_model(model, model_file, data, output_dir=output_dir, notebook="03_train_fixed_tau")
  - |-
    source, _, tags = choose_example(data)
    slot_table(model, source, tags)
  - |-
    plot_slot_use(model, data.dev or data.train)
    plt.show()
  - |-
    def smallest_tau(m, n):
        return ...


    check(smallest_tau)
  - |-
    def actions_taken(best):
        return ...


    check(actions_taken)
  04_train_position:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"max_targets_per_symbol": 8}
    full_training = False  # True trains longer, for the best accuracy
    output_dir = "results"
  - |-
    import matplotlib.pyplot as plt
    import pandas as pd

    from hardattn.course import check, toy_task, train_toy
    from hardattn.runs import load_data, report_model, train_decoder
    from hardattn.views import (
        nbest_table,
        pick_data,
        plot_position_embeddings,
        plot_slot_use,
        rows_table,
    )

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
  - |-
    model, model_file = train_decoder(
        data, "position", settings, output_dir=output_dir, full_training=full_training
    )
    report_model(model, model_file, data, output_dir=output_dir, notebook="04_train_position")
  - |-
    plot_position_embeddings(model)
    plt.show()
  - |-
    plot_slot_use(model, data.dev or data.train)
    plt.show()
  - rows_table(toy_task("two answers", 5))
  - |-
    answers = {
        decoder: nbest_table(train_toy("two answers", decoder).nbest(["kalo"], n=4)[0])
        for decoder in ["autoregressive", "position"]
    }
    pd.concat(answers, axis=1).drop(columns=["certified", "truncated"], level=1).round(2)
  - |-
    def chance_of_a_mix(p, places):
        return ...


    check(chance_of_a_mix)
  - |-
    def slots_to_compute(n, last):
        return ...


    check(slots_to_compute)
  05_train_lstm:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"max_targets_per_symbol": 8}
    full_training = False  # True trains longer, for the best accuracy
    output_dir = "results"
  - |-
    import matplotlib.pyplot as plt
    import pandas as pd

    from hardattn.course import check
    from hardattn.runs import choose_example, load_data, report_model, train_decoder
    from hardattn.views import pick_data, plot_slot_states, plot_slot_use, slot_table

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
  - |-
    model, model_file = train_decoder(
        data, "lstm", settings, output_dir=output_dir, full_training=full_training
    )
    report_model(model, model_file, data, output_dir=output_dir, notebook="05_train_lstm")
  - |-
    source, _, tags = choose_example(data)
    slot_table(model, source, tags)
  - |-
    plot_slot_states(model, source, tags)
    plt.show()
  - |-
    plot_slot_use(model, data.dev or data.train)
    plt.show()
  - |-
    def settled_cell(keep, admit, news):
        return ...


    check(settled_cell)
  - |-
    def expected_actions(stay):
        return ...


    check(expected_actions)
  06_explore_alignments:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"seed": 1, "hidden_size": 256}
    full_training = False  # True trains longer, for the best accuracy
    source = ""  # empty picks a pair from the dev set
    target = ""  # empty takes the model's prediction for your source
    tags = ""
    output_dir = "results"
  - |-
    from itertools import groupby
    from pathlib import Path

    import matplotlib.pyplot as plt

    from hardattn import Action, explore
    from hardattn.course import check
    from hardattn.runs import choose_example, load_data, train_or_reuse, write_metrics
    from hardattn.views import pick_data, plot_action_counts, plot_posteriors, plot_surprisal

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
    model, model_file = train_or_reuse(
        data, settings, output_dir=output_dir, full_training=full_training
    )
  - |-
    source_symbols, target_symbols, features = choose_example(data, source, target, tags)
    explorer = explore(model, source_symbols, target_symbols, features)
    explorer
  - |-
    pair, lattice = explorer.pair, explorer.lattice
    left = " left by your pins and bans" if pair.constraints else ""
    print(f"{lattice.path_count:,} paths{left}, entropy {lattice.entropy:.2f} nats")
    for path in lattice.top_paths(5):
        runs = groupby(step.action.label for step in path.steps)
        print(f"{path.share:7.2%} ", *(f"{name}×{len(list(run))}" for name, run in runs))
  - |-
    plot_action_counts(lattice)
    plt.show()
  - |-
    plot_posteriors(lattice)
    plt.show()
  - |-
    plot_surprisal(pair.lattice)
    plt.show()
  - |-
    policy = {
        Action.DELETE: 0.25,
        Action.COPY_SHIFT: 0.35,
        Action.SUBSTITUTION: 0.1,
        Action.COPY: 0.1,
        Action.INSERTION: 0.2,
    }
    explore(policy, "sing", "sang")
  - |-
    def expected_insertions(lattice):
        return ...


    check(expected_insertions)
  - |-
    def left_after_ban(probability, posterior):
        return ...


    check(left_after_ban)
  - |-
    page_file = Path(output_dir) / "06_explore_alignments.html"
    pair = explorer.pair
    explorer.save_html(page_file)
    write_metrics(
        output_dir,
        "06_explore_alignments",
        data=data.name,
        model_file=model_file,
        page_file=page_file,
        source=pair.source,
        target=pair.target,
        tags=pair.tags,
        log_prob=pair.lattice.log_prob,
        entropy=pair.lattice.entropy,
        path_count=pair.lattice.path_count,
        top_path_shares=[path.share for path in pair.lattice.top_paths(5)],
        constraints=[[kind, i, j, action.label] for kind, i, j, action in pair.constraints],
        log_prob_left=explorer.lattice.log_prob,
    )
  07_analyse_errors:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"seed": 1, "hidden_size": 256}
    full_training = False  # True trains longer, and audits a whole corpus
    baseline_file = ""  # a saved model or ensemble to compare with; empty takes a training snapshot
    output_dir = "results"
  - |-
    import math
    from pathlib import Path

    import matplotlib.pyplot as plt
    import pandas as pd
    from IPython.display import display

    from hardattn import Action, Lattice, audit
    from hardattn.course import check
    from hardattn.runs import load_data, load_model, train_or_reuse, write_metrics
    from hardattn.views import (
        analyse_errors,
        browse_errors,
        pick_data,
        plot_accuracy,
        plot_calibration,
        plot_edits,
    )

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
    model, model_file = train_or_reuse(
        data, settings, output_dir=output_dir, full_training=full_training
    )
  - |-
    split = "dev" if len(data.dev) else "train"
    print(f"Analysing the {split} set of {data.name}.")
    analysis = analyse_errors(model, getattr(data, split), train=data.train)
    browser = browse_errors(analysis)
    browser
  - |-
    passing = {Action.DELETE: 1.0}
    at_a = {Action.SUBSTITUTION: 0.4, Action.COPY_SHIFT: 0.35, Action.COPY: 0.25}


    def probability(target, policy_at_a):
        states = [[passing, passing], [policy_at_a, passing], [passing, passing]]  # by i and j
        policy = [[[state.get(action, 0) for action in Action] for state in row] for row in states]
        return math.exp(Lattice.from_policy(["a"], [target], policy).log_prob)


    print(f"P(b | a) = {probability('b', at_a):.2f}, by Substitution")
    only_copies = at_a | {Action.SUBSTITUTION: 0}  # the Substitution writes b, so it cannot lead to a
    print(f"P(a | a) = {probability('a', only_copies):.2f}, by CopyShift, or by Copy and then Delete")
  - |-
    others = [load_model(str(baseline_file))] if baseline_file else [*model.snapshots.values()]
    if others:
        baseline_name = Path(str(baseline_file)).name or None
        baseline = analyse_errors(others[-1], getattr(data, split), name=baseline_name)
        changes = analysis.compare(baseline)["change"].value_counts().to_dict()
        comparison = browse_errors(analysis, baseline)
        display(comparison)
    else:
        changes = comparison = None
        print("This model has no snapshots: set baseline_file to compare it with another.")
  - |-
    plot_edits(analysis, "symbol")
    if data.train.features is not None:
        plot_edits(analysis, "tag")
    plt.show()
  - |-
    groupings = ["length"] if data.train.features is None else ["length", "tag"]
    _, axes = plt.subplots(
        1, len(groupings), figsize=(4.5 * len(groupings), 3.2), squeeze=False, layout="constrained"
    )
    for by, ax in zip(groupings, axes[0], strict=True):
        plot_accuracy(analysis, by, ax=ax)
    plt.show()
  - |-
    plot_calibration(analysis)
    plt.show()
  - |-
    is_sampled = data.name == corpus and not (full_training or train_file)
    report = audit(data.whole, **{"sample": 1000, "folds": 2} if is_sampled else {}, settings=settings)
    audit_file = report.write(Path(output_dir, "audits", f"{data.name}-audit.xlsx"))
    print(f"Audited {len(report.rows):,} of the {len(data.whole):,} rows of {data.name}.")
    report.rows.drop(columns="row").head(12).round(1)
  - report.rare.drop(columns="rows").head(12)
  - |-
    def kind_of_error(target, prediction):
        return ...


    check(kind_of_error)
  - |-
    def overconfidence(confidences, right):
        return ...


    check(overconfidence)
  - |-
    page_file = Path(output_dir) / "07_analyse_errors.html"
    browser.save_html(page_file)
    write_metrics(
        output_dir,
        "07_analyse_errors",
        data=data.name,
        model_file=model_file,
        page_file=page_file,
        split=split,
        verdicts=analysis.verdicts,
        changes=changes,
        calibration_error=analysis.calibration_error,
        audit_file=audit_file,
        audited_rows=len(report.rows),
        suspects=report.rows[report.rows["log_odds"] > 0].head(20).to_dict("records"),
    )
  08_compare_decoders:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"seed": 1, "hidden_size": 256}
    full_training = False  # True trains longer, for the best accuracy
    sweep_file = ""  # the table that `hardattn sweep` wrote
    overwrite = False  # True lets the exported tables replace files that you made or edited
    output_dir = "results"
  - |-
    import matplotlib.pyplot as plt
    import pandas as pd

    from hardattn import Ensemble, explore
    from hardattn.course import check
    from hardattn.runs import (
        choose_example,
        compare_accuracy,
        compare_cost,
        export_table,
        load_data,
        read_sweep,
        sweep_means,
        train_decoder,
        write_metrics,
    )
    from hardattn.views import alignments_table, pick_data, plot_accuracies, plot_sweep

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
    run = {"output_dir": output_dir, "full_training": full_training}
    models = {
        decoder: train_decoder(data, decoder, {"verbose": False} | settings, **run)[0]
        for decoder in ["autoregressive", "fixed", "position", "lstm"]
    }
  - |-
    split = next(name for name in ["dev", "test", "train"] if len(getattr(data, name)))
    if split == "train":
        print("No rows are held out. Scores on the training set say little about new words.")
    ensemble = Ensemble(models.values())
    accuracies, tests = compare_accuracy(models | {"ensemble": ensemble}, getattr(data, split))
    plot_accuracies(accuracies).set_title(f"On the {split} set of {data.name}", parse_math=False)
    plt.show()
  - |-
    print(f"On the {split} set of {data.name}, the most accurate is: {accuracies['accuracy'].idxmax()}")
    tests.assign(p=tests["p"].map("{:.2g}".format))
  - |-
    costs = compare_cost(models, data.train)
    costs
  - |-
    source, target, tags = choose_example(data)
    alignments_table(models, source, target, tags)
  - explore(models, source, target, tags)
  - |-
    files = []
    if sweep_file:
        means = sweep_means(read_sweep(sweep_file))
        plot_sweep(means)
        plt.show()
        for suffix in ("csv", "tex"):
            path = f"{output_dir}/08_sweep_means.{suffix}"
            files.append(export_table(means, path, overwrite=overwrite))
        print(*files, sep="\n")
    else:
        print("No sweep_file is set.")
  - |-
    def ensemble_log_prob(log_probs):
        return ...


    check(ensemble_log_prob)
  - |-
    def sign_test(only_a, only_b):
        return ...


    check(sign_test)
  - |-
    def swap_test(leads):
        return ...


    check(swap_test)
  - |-
    write_metrics(
        output_dir,
        "08_compare_decoders",
        data=data.name,
        split=split,
        accuracies=accuracies.to_dict("index"),
        paired_tests=tests.to_dict("records"),
        costs=costs.to_dict("index"),
        files=files,
        overwrite=overwrite,
    )
  09_soft_and_hard_attention:
  - |-
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"seed": 1, "hidden_size": 256}
    full_training = False  # True trains longer, for the best accuracy
    sizes = [100, 1000]  # smaller training sets to try
    output_dir = "results"
  - |-
    import matplotlib.pyplot as plt
    import pandas as pd
    import torch

    from hardattn import MultiheadAttention, evaluate
    from hardattn.course import check, toy_task, train_toy
    from hardattn.runs import choose_example, learning_curves, load_data, train_decoder, write_metrics
    from hardattn.views import pick_data, plot_learning_curves, plot_soft_and_hard

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
  - |-
    torch.set_num_threads(1)  # these tensors are tiny, and the machine may be shared
    torch.manual_seed(0)
    size, heads = 8, 2
    attention = MultiheadAttention(size, heads).requires_grad_(False)
    output_states = torch.randn(3, 1, size)  # (length, batch, size)
    source_states = torch.randn(5, 1, size)


    def in_heads(states):
        return states[:, 0].unflatten(1, (heads, size // heads)).transpose(0, 1)  # (heads, length, d)


    q = in_heads(attention.q_linear(output_states))
    k = in_heads(attention.k_linear(source_states))
    v = in_heads(attention.v_linear(source_states))
    q.shape, k.shape, v.shape
  - |-
    scores = q @ k.transpose(1, 2) / (size // heads) ** 0.5  # (heads, output, source)
    weights = scores.softmax(dim=-1)
    weights.round(decimals=2)
  - |-
    by_hand = attention.out_linear((weights @ v).transpose(0, 1).flatten(1))[:, None]

    reference = torch.nn.MultiheadAttention(size, heads).requires_grad_(False)
    projections = attention.q_linear, attention.k_linear, attention.v_linear
    reference.in_proj_weight.copy_(torch.cat([projection.weight for projection in projections]))
    reference.in_proj_bias.zero_()
    reference.out_proj.load_state_dict(attention.out_linear.state_dict())

    for name, module in {"hardattn": attention, "torch": reference}.items():
        output, mean_weights = module(output_states, source_states, source_states)
        torch.testing.assert_close((output, mean_weights[0]), (by_hand, weights.mean(dim=0)))
        print(f"{name} agrees: the largest difference is {(output - by_hand).abs().max():.1g}")
  - |-
    soft, hard = (
        train_decoder(data, decoder, settings, output_dir=output_dir, full_training=full_training)[0]
        for decoder in ["soft", "autoregressive"]
    )
  - |-
    train = data.train
    first = train.sources[0], train.targets[0], train.features and train.features[0]
    for source, target, tags in [choose_example(data), first]:
        plot_soft_and_hard(soft, hard, source, target, tags)
    plt.show()
  - |-
    curves = learning_curves(
        data,
        ["autoregressive", "soft"],
        sizes,
        settings,
        output_dir=output_dir,
        full_training=full_training,
    )
    plot_learning_curves(curves).set_title(f"On held-out rows of {data.name}", parse_math=False)
    plt.show()
  - |-
    lines = []
    for task in ["suffix", "reordering", "reduplication"]:
        for decoder in ["autoregressive", "soft"]:
            print(f"Training the {decoder} decoder on {task} ...")
            model = train_toy(task, decoder)
            line = {"task": task, "decoder": decoder}
            line["kalomi →"] = "".join(model.predict(["kalomi"])[0].prediction)
            for name, syllables in {"short words": 3, "longer words": 5}.items():
                words = toy_task(task, syllables=syllables)
                predictions = [hypothesis for [hypothesis] in model.nbest(words.sources, n=1)]
                line[name] = evaluate(predictions, words.targets).accuracy
            lines.append(line)
    toys = pd.DataFrame(lines)
    toys.set_index(["task", "decoder"])
  - |-
    def attention_weights(q, k):
        return ...


    check(attention_weights)
  - |-
    def split_heads(states, heads):
        return ...


    check(split_heads)
  - |-
    write_metrics(
        output_dir,
        "09_soft_and_hard_attention",
        data=data.name,
        curves=curves.to_dict("records"),
        toys=toys.to_dict("records"),
    )
  10_predict:
  - |-
    model_file = ""  # a saved model or ensemble
    input_file = ""
    words = ""
    input_options = {}  # as read_options, for input_file
    n_best = 3  # how many answers to rank for each word
    output_file = ""  # ends in .tsv, .jsonl, .xlsx or .conllu; empty writes all to output_dir
    overwrite = False  # True lets the answers replace a file that you made or edited
    output_dir = "results"

    # The data and settings of the model, if there is no model_file:
    corpus = "german-nouns"  # or "cmudict", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"seed": 1, "hidden_size": 256}
    full_training = False  # True trains longer, for the best accuracy
  - |-
    import pandas as pd

    from hardattn.course import check
    from hardattn.runs import (
        check_prediction_files,
        load_data,
        load_model,
        own_gaps,
        predict_file,
        train_or_reuse,
        train_to_fill,
        write_metrics,
    )
    from hardattn.views import ask, pick_data

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $
    pd.set_option("display.float_format", "{:.3f}".format)

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
    asked, options = input_file, input_options
    if not (input_file or words or train_file):
        asked, options = own_gaps(data)
    check_prediction_files(
        output_dir, output_file, input_file=asked, words=words, sample_of=data, overwrite=overwrite
    )
    run, estimate = {"output_dir": output_dir, "full_training": full_training}, None
    if model_file:
        model, used_file = load_model(model_file), model_file
    elif data.is_sheet and (asked or words):
        model, used_file, estimate = train_to_fill(data, settings, **run)
    else:
        model, used_file = train_or_reuse(data, settings, **run)
    model
  - |-
    predictions = predict_file(
        model, asked, words=words, input_options=options, n_best=n_best, sample_of=data
    )
    print(predictions.description)
    if predictions.scores:
        print(f"Against the targets in {predictions.name}:", predictions.scores)
    predictions.table().head(10)
  - |-
    ranked = predictions.table(alternatives=True).drop(columns="alignment", errors="ignore")
    ranked.sort_values("probability").head(8)
  - |-
    files = predictions.write(output_dir, output_file, overwrite=overwrite)
    print(*files, sep="\n")
    write_metrics(
        output_dir,
        "10_predict",
        data=predictions.name,
        model_file=used_file,
        read_as=predictions.description,
        rows=len(predictions),
        scores=predictions.scores,
        estimate=estimate,
        files=files,
        overwrite=overwrite,
    )
  - ask(model, output_dir, n_best=n_best)
  - |-
    def accuracy_in_top(ranked, targets, k):
        return ...


    check(accuracy_in_top)
  - |-
    def errors_found(probabilities, checked):
        return ...


    check(errors_found)
  11_correct_alignments:
  - |-
    corrections_file = ""  # where your corrections are kept; empty puts the file in output_dir
    model_file = ""  # a saved model; the data below must be what it was trained on
    overwrite = False  # True lets the results replace a file that you made or edited
    output_dir = "results"

    corpus = "cmudict"  # or "german-nouns", "toy-harmony", "sigmorphon2021/fre", ...
    data_file = ""  # a choice file that 01_prepare_data saved, in place of the corpus
    train_file = ""  # your own TSV, CSV or xlsx file, in place of the corpus
    dev_file = ""
    test_file = ""
    read_options = {}  # see 01_prepare_data
    max_pairs = 0  # use at most this many rows of each split; 0 for all
    settings = {}  # such as {"alignment_prior": "phonetic"}
    full_training = False  # True trains longer, for the best accuracy
  - |-
    from pathlib import Path

    import pandas as pd

    from hardattn import correspondences, evaluate, evaluate_links, explore
    from hardattn.course import check
    from hardattn.runs import (
        load_data,
        load_model,
        read_corrections,
        train_or_reuse,
        write_corrected,
        write_metrics,
    )
    from hardattn.views import pick_data

    pd.set_option("display.html.use_mathjax", False)  # a $ in the data is only a $
    pd.set_option("display.float_format", "{:.3f}".format)

    data = load_data(
        corpus,
        data_file=pick_data(data_file, corpus, train_file, default="cmudict"),
        train_file=train_file,
        dev_file=dev_file,
        test_file=test_file,
        read_options=read_options,
        max_pairs=max_pairs,
    )
    if model_file:
        model = load_model(model_file)
    else:
        model, model_file = train_or_reuse(
            data, settings, output_dir=output_dir, full_training=full_training
        )
    folder = Path(output_dir, "corrected", data.name)
    corrections_file = corrections_file or folder / "corrections.tsv"
    model
  - |-
    source, target = data.train.sources[0], data.train.targets[0]
    [links] = model.links([source], [target], data.train.features and data.train.features[:1])
    print(*source, "→", *target)
    links
  - explore(model, corrections=corrections_file, data=data.train, dev=data.dev)
  - |-
    corrections = read_corrections(model, corrections_file)
    taught, scores = model, {}
    if corrections:
        taught = model.fine_tune(corrections, replay=data.train)
        for name, each in {"before": model, "after": taught}.items():
            found = each.links(corrections.sources, corrections.targets, corrections.features)
            scores[name] = {"corrections followed": evaluate_links(found, corrections.links).exact}
            if dev := data.dev:
                answers = each.predict(dev.sources, dev.features)
                on_dev = evaluate(answers, dev.targets, dev.sources, dev.features)
                scores[name]["dev accuracy"] = on_dev.accuracy
        display(pd.DataFrame(scores).rename_axis(data.name))
    else:
        print(f"There are no corrections in {corrections_file}, so the model stays as it is.")
  - |-
    table = correspondences(taught, data.train)
    conditioned = table[table["neighbourhood"].str.contains("_")]
    conditioned.drop(columns="rows").nlargest(12, "count")
  - |-
    files = write_corrected(taught, data.train, corrections, folder, overwrite=overwrite)
    files["page"] = folder / "explorer.html"
    shown = corrections or data.train
    pair = shown.sources[0], shown.targets[0], shown.features and shown.features[0]
    explore(taught, *pair).save_html(files["page"], overwrite=overwrite)
    print(*files.values(), sep="\n")
    write_metrics(
        output_dir,
        "11_correct_alignments",
        data=data.name,
        model_file=model_file,
        corrections_file=Path(corrections_file),
        corrections=len(corrections),
        scores=scores,
        files=files,
        overwrite=overwrite,
    )
  - |-
    def links_of_row(above, below):
        return ...


    check(links_of_row)
  - |-
    def paths_for_links(m):
        return ...


    check(paths_for_links)
  - |-
    def link_f1(found, gold):
        return ...


    check(link_f1)
  12_build_your_own:
  - |-
    passes = 12  # the epochs for which your model trains
    max_pairs = 0  # use at most this many pairs; 0 for all
    output_dir = "results"
  - |-
    import random
    import time

    import torch
    from torch import nn

    from hardattn import Lattice, MultiheadAttention, explore, load_corpus, log_likelihood
    from hardattn.course import check, solution
    from hardattn.runs import write_metrics

    torch.set_num_threads(1)  # these tensors are small, and the machine may be shared
    torch.manual_seed(0)
    random.seed(0)


    def plurals(data):
        rows = zip(data.sources, data.targets, data.features, strict=True)
        pairs = [("".join(x), "".join(t)) for x, t, tags in rows if tags == ["N", "NOM", "PL"]]
        return pairs[: max_pairs or None]


    corpus = load_corpus("german-nouns")
    train, dev = plurals(corpus.train), plurals(corpus.dev)
    len(train), train[:4]
  - |-
    def make_vocabulary(words):
        return ...


    check(make_vocabulary)
  - |-
    @solution  # click to unfold
    def make_vocabulary(words):
        symbols = ["SOS", "EOS", *sorted(set("".join(words)))]
        return {symbol: number for number, symbol in enumerate(symbols)}
  - |-
    def to_ids(word, vocabulary):
        return ...


    check(to_ids)
  - |-
    @solution  # click to unfold
    def to_ids(word, vocabulary):
        return [vocabulary[symbol] for symbol in ["SOS", *word, "EOS"]]
  - |-
    SOS, EOS = 0, 1
    vocabulary = make_vocabulary([word for pair in train + dev for word in pair])
    symbols = list(vocabulary)


    def padded(words):
        ids = [torch.tensor(to_ids(word, vocabulary)) for word in words]
        return nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=EOS)


    def make_batches(pairs, size=20):
        batches = []
        for length in {len(word) for word, _ in pairs}:
            alike = [pair for pair in pairs if len(pair[0]) == length]
            random.shuffle(alike)
            for start in range(0, len(alike), size):
                words, forms = zip(*alike[start : start + size], strict=True)
                batches.append((padded(words), padded(forms)))
        return random.sample(batches, len(batches))


    padded(["Haus", "Buch"]), padded(["Häuser", "Eier"])
  - |-
    class Encoder(nn.Module):
        def __init__(self, ids, size):  # ids is the size of the vocabulary
            super().__init__()
            self.embedding = nn.Embedding(ids, size)

        def forward(self, source):  # (batch, m+2) -> (batch, m+2, size)
            return ...


    check(Encoder)
  - |-
    @solution  # click to unfold
    class Encoder(nn.Module):
        def __init__(self, ids, size):
            super().__init__()
            self.embedding = nn.Embedding(ids, size)
            self.lstm = nn.LSTM(size, size, batch_first=True, bidirectional=True)
            self.linear = nn.Linear(2 * size, size)

        def forward(self, source):  # (batch, m+2) -> (batch, m+2, size)
            outputs, _ = self.lstm(self.embedding(source))  # (batch, m+2, 2 * size)
            return self.linear(outputs)
  - |-
    class Decoder(nn.Module):
        def __init__(self, ids, size):
            super().__init__()

        def forward(self, written):  # (batch, n+1) -> (batch, n+1, size)
            return ...


    check(Decoder)
  - |-
    @solution  # click to unfold
    class Decoder(nn.Module):
        def __init__(self, ids, size):
            super().__init__()
            self.embedding = nn.Embedding(ids, size)
            self.lstm = nn.LSTM(size, size, batch_first=True)

        def forward(self, written):  # (batch, n+1) -> (batch, n+1, size)
            return self.lstm(self.embedding(written))[0]
  - DELETE, COPY_SHIFT, COPY, SUBSTITUTE = 0, 1, 2, 3
  - |-
    def masked_policy(logits, source):  # (batch, m+2, n+1, 3+2V) -> the same shape
        return ...


    check(masked_policy)
  - |-
    @solution  # click to unfold
    def masked_policy(logits, source):  # (batch, m+2, n+1, 3+2V) -> the same shape
        column = torch.arange(logits.shape[-1])
        ids = (len(column) - SUBSTITUTE) // 2
        copies = (column == COPY_SHIFT) | (column == COPY)  # (3+2V,)
        writes_marker = (column >= SUBSTITUTE) & ((column - SUBSTITUTE) % ids <= EOS)  # (3+2V,)
        at_marker = (source <= EOS)[:, :, None, None]  # (batch, m+2, 1, 1)
        forbidden = (copies & at_marker) | writes_marker
        return logits.masked_fill(forbidden, -torch.inf).log_softmax(dim=-1)
  - |-
    def select_arcs(log_policy, source, target):  # -> (batch, m+2, n+1, 5)
        return ...


    check(select_arcs)
  - |-
    @solution  # click to unfold
    def select_arcs(log_policy, source, target):  # -> (batch, m+2, n+1, 5)
        ids = (log_policy.shape[-1] - SUBSTITUTE) // 2
        needed = target[:, None, 1:, None]  # (batch, 1, n+1, 1)
        first = torch.tensor([DELETE, COPY_SHIFT, SUBSTITUTE, COPY, SUBSTITUTE + ids])
        columns = first + needed * (first >= SUBSTITUTE)  # (batch, 1, n+1, 5)
        arcs = log_policy.gather(-1, columns.expand(-1, source.shape[1], -1, -1))
        copies = (first == COPY_SHIFT) | (first == COPY)
        return arcs.masked_fill(copies & (source[:, :, None, None] != needed), -torch.inf)
  - |-
    class Network(nn.Module):
        def __init__(self, make_encoder, ids, size=64):
            super().__init__()
            self.encoder, self.decoder = make_encoder(ids, size), Decoder(ids, size)
            self.output = nn.Linear(size, SUBSTITUTE + 2 * ids)
            self.output.bias.data[COPY_SHIFT] = 3.0

        def log_policy(self, source, written):  # -> (batch, m+2, n+1, 3+2V)
            hidden = self.encoder(source)[:, :, None] + self.decoder(written)[:, None]
            return masked_policy(self.output(hidden.relu()), source)

        def arcs(self, source, target):  # -> (batch, m+2, n+1, 5)
            return select_arcs(self.log_policy(source, target[:, :-1]), source, target)


    arcs = Network(Encoder, len(vocabulary)).arcs(padded(["Haus"]), padded(["Häuser"]))
    arcs.shape
  - |-
    def forward_algorithm(arcs):  # (m+2, n+1, 5) -> log P(target | source)
        return ...


    check(forward_algorithm)
  - |-
    @solution  # click to unfold
    def forward_algorithm(arcs):  # (m+2, n+1, 5) -> log P(target | source)
        rows, columns, _ = arcs.shape
        alpha = {}
        for i in range(rows + 1):
            for j in range(columns):
                ways = [torch.zeros(1)] if i == j == 0 else []
                if i > 0:
                    ways.append(alpha[i - 1, j] + arcs[i - 1, j, 0:1])
                if i > 0 and j > 0:
                    ways.append(alpha[i - 1, j - 1] + arcs[i - 1, j - 1, 1:3])
                if i < rows and j > 0:
                    ways.append(alpha[i, j - 1] + arcs[i, j - 1, 3:5])
                alpha[i, j] = torch.cat(ways).logsumexp(dim=0)
        return alpha[rows, columns - 1]
  - |-
    def value_and_gradient(summed):
        log_prob = summed()
        return log_prob.item(), torch.autograd.grad(log_prob, arcs)[0]


    m, n = torch.tensor([4]), torch.tensor([6])
    sums = {
        "yours": lambda: forward_algorithm(arcs[0]),
        "log_likelihood": lambda: log_likelihood(arcs, m, n)[0],
    }
    torch.testing.assert_close(*map(value_and_gradient, sums.values()), rtol=1e-4, atol=1e-4)
    for name, summed in sums.items():
        started = time.perf_counter()
        log_prob, _ = value_and_gradient(summed)
        print(f"{name}: log P = {log_prob:.4f} in {1000 * (time.perf_counter() - started):.1f} ms")
  - |-
    class Model(Network):
        def forward(self, source, target):  # -> (batch,) log P(target | source)
            m, n = (source > EOS).sum(dim=1), (target > EOS).sum(dim=1)
            return log_likelihood(self.arcs(source, target), m, n)
  - |-
    def train_epoch(model, optimizer, batches):
        return ...


    check(train_epoch)
  - |-
    @solution  # click to unfold
    def train_epoch(model, optimizer, batches):
        losses = []
        for source, target in batches:
            loss = -model(source, target).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        return sum(losses) / len(losses)
  - |-
    def trained(make_encoder):
        model = Model(make_encoder, len(vocabulary))
        optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.3)
        for epoch in range(passes):
            optimizer.param_groups[0]["lr"] = 0.01 * (1 - epoch / passes)
            print(f"epoch {epoch + 1}: loss {train_epoch(model, optimizer, make_batches(train)):.2f}")
        return model.requires_grad_(False).eval()


    model = trained(Encoder)
  - |-
    def greedy_decode(log_policy, source):  # source is a list of m+2 ids
        return ...


    check(greedy_decode)
  - |-
    @solution  # click to unfold
    def greedy_decode(log_policy, source):  # source is a list of m+2 ids
        i, written = 0, [SOS]
        while i < len(source) and len(written) <= 50:
            policy = log_policy(torch.tensor([source]), torch.tensor([written]))[0, i, -1]
            column, ids = int(policy.argmax()), (len(policy) - SUBSTITUTE) // 2
            if column in (COPY_SHIFT, COPY):
                written.append(source[i])
            elif column != DELETE:
                written.append((column - SUBSTITUTE) % ids)
            if column != COPY and column < SUBSTITUTE + ids:
                i += 1
        return written[1:]
  - |-
    def predict(model, word):
        ids = greedy_decode(model.log_policy, to_ids(word, vocabulary))
        return "".join(symbols[number] for number in ids)


    def accuracy(model):
        return sum(predict(model, word) == form for word, form in dev) / len(dev)


    scores = {"always -en": sum(form == word.removesuffix("e") + "en" for word, form in dev) / len(dev)}
    scores["your model"] = accuracy(model)
    for name, score in scores.items():
        print(f"{name}: {score:.0%} of the dev plurals of german-nouns")
    [(word, predict(model, word)) for word, _ in dev[:6]]
  - |-
    word, form = "Haus", "Häuser"
    arcs = model.arcs(padded([word]), padded([form]))[0]
    explore(Lattice.from_policy(list(word), list(form), arcs.exp().numpy()))
  - |-
    class OtherEncoder(nn.Module):
        def __init__(self, ids, size):
            super().__init__()

        def forward(self, source):  # (batch, m+2) -> (batch, m+2, size)
            return ...


    check(OtherEncoder)
  - |-
    @solution  # click to unfold
    class OtherEncoder(nn.Module):
        def __init__(self, ids, size):
            super().__init__()
            self.embedding = nn.Embedding(ids, size)
            self.position = nn.Embedding(64, size)  # for words of up to 62 letters
            self.attention = MultiheadAttention(size, num_heads=4)
            self.linear = nn.Linear(size, size)

        def forward(self, source):  # (batch, m+2) -> (batch, m+2, size)
            from_end = torch.arange(source.shape[1]).flip(0)
            x = (self.embedding(source) + self.position(from_end)).transpose(0, 1)  # (m+2, batch, size)
            x = x + self.attention(x, x, x)[0]
            return self.linear(x.relu()).transpose(0, 1)
  - |-
    scores["other encoder"] = accuracy(trained(OtherEncoder))
    write_metrics(output_dir, "12_build_your_own", data="german-nouns", dev_accuracy=scores)
    {name: f"{score:.0%}" for name, score in scores.items()}
py:
  sweeps:
  - |
    from hardattn.runs import export_table, read_sweep, sweep_means

    means = sweep_means(read_sweep("results/grid"), "wer")
    export_table(means.T, "wer.tex", decimals=1)
  - |
    import subprocess

    from dask_jobqueue import SLURMCluster

    with SLURMCluster(
        queue="normal",
        interface="ib0",
        cores=8,
        processes=8,  # one thread for each worker
        memory="16GB",
        walltime="04:00:00",
    ) as cluster:
        cluster.scale(jobs=4)
        command = ["hardattn", "sweep", "grid.yaml", "--scheduler", cluster.scheduler_address]
        subprocess.run(command, check=True)
python:
  README:
  - |
    from hardattn import Transducer, load_corpus, make_settings

    model = Transducer(make_settings(effort="quick")).fit(load_corpus("german-nouns").train)
    [result] = model.predict(["Haus"], ["N;DAT;PL"])
    print("".join(result.prediction), result.alignment)
  alignments:
  - |
    from hardattn import Transducer, load_corpus, make_settings

    corpus = load_corpus("cmudict")
    model = Transducer(make_settings(effort="quick")).fit(corpus.train)
    print(model.links(["ball"], ["B AO1 L"]))
  - |
    from hardattn import RawDataset, evaluate_links

    fixes = RawDataset([list("ball")], [["B", "AO1", "L"]], links=[[(0, 0), (1, 1), (3, 2)]])
    taught = model.fine_tune(fixes, replay=corpus.train)
    print(evaluate_links(taught.links(fixes.sources, fixes.targets), fixes.links))
  - |
    from hardattn import explore

    explorer = explore(model, corrections="corrections.tsv", data=corpus.train, dev=corpus.dev)
  - |
    from hardattn import correspondences, write_alignments

    table = correspondences(taught, corpus.dev)
    print(table[table["source"] == "c"])
    write_alignments(taught, corpus.train, "aligned.tsv")
  architecture:
  - |
    import torch

    from hardattn.models.non_autoregressive import SlotDecoder


    class DecayDecoder(SlotDecoder):
        def spread(self, symbols: torch.Tensor, slots: int) -> torch.Tensor:
            """(positions, hidden) -> (positions, slots, hidden)."""
            return (symbols[:, None] - torch.arange(slots, device=symbols.device)[:, None]).relu()


    print(DecayDecoder.own_outputs)  # True would give each slot an output layer of its own
  data:
  - |
    from pathlib import Path

    from hardattn import read_dataset

    Path("nouns.csv").write_text(
        "lemma,N;SG,N;PL\nHund,Hund,Hunde\nTag,Tag,Tage\nWeg,Weg,\n", encoding="utf-8"
    )
    data = read_dataset("nouns.csv")
    print(data.description)
    print(data.sources[1], data.features[1], data.targets[1])
  errors:
  - |
    from hardattn import Transducer, load_corpus, make_settings
    from hardattn.views import analyse_errors, browse_errors

    corpus = load_corpus("german-nouns")
    model = Transducer(make_settings(effort="quick", snapshots=4)).fit(corpus.train)
    analysis = analyse_errors(model, corpus.dev, train=corpus.train)
    print(analysis.verdicts)
    browser = browse_errors(analysis)
  - |
    earlier = list(model.snapshots.values())[-1]
    baseline = analyse_errors(earlier, corpus.dev, name="earlier")
    print(analysis.compare(baseline)["change"].value_counts())
    browse_errors(analysis, baseline).save_html("errors.html")
  - |
    from hardattn import audit

    found = audit(corpus.train, folds=2, sample=500)
    print(found.rows.head(), found.rare)
    found.write("suspects.xlsx")
  explorer:
  - |
    from hardattn import Transducer, explore, load_corpus, make_settings

    corpus = load_corpus("german-nouns")
    model = Transducer(make_settings(effort="quick", snapshots=4)).fit(corpus.train)
    explorer = explore(model, "Haus", "Häusern", "N;DAT;PL")
    explorer
  - |
    explorer.stage = "Forward"
    explorer.selection = (2, 1)
    print(explorer.pair.target, explorer.lattice.log_prob)
  - |
    explorer.save_html("haus.html")
  - |
    import matplotlib.pyplot as plt

    from hardattn.views import plot_lattice, plot_surprisal

    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
    plot_lattice(explorer.lattice, ax=left)
    plot_surprisal(explorer.lattice, ax=right)
    figure.savefig("haus.pdf")
  own-network:
  - |
    import torch

    from hardattn import Action, log_likelihood

    logits = torch.zeros(1, 4, 3, 5, requires_grad=True)  # Two source and two target symbols.
    copies = torch.tensor([action.copies for action in Action])
    arcs = logits.log_softmax(dim=-1).masked_fill(copies, -torch.inf)  # No symbols are alike.
    loss = -log_likelihood(arcs, torch.tensor([2]), torch.tensor([2])).mean()
    loss.backward()
    print(loss.item())
  - |
    from hardattn import Lattice

    lattice = Lattice.from_policy(list("ab"), list("xy"), arcs[0].detach().exp().numpy())
    print(lattice.path_count, lattice.entropy, lattice.best_path().share)
    print(lattice.ban(1, 0, Action.SUBSTITUTION).log_prob)
  paradigms:
  - |
    from pathlib import Path

    from hardattn.runs import load_data, predict_file, train_to_fill

    Path("nouns.csv").write_text(
        "lemma,N;SG,N;PL\nHund,Hund,Hunde\nTag,Tag,Tage\nWeg,Weg,\n", encoding="utf-8"
    )
    data = load_data("", train_file="nouns.csv")
    model, model_file, estimate = train_to_fill(data, {"effort": "quick"}, output_dir="results")

    predictions = predict_file(model, "nouns.csv")
    print(predictions.table())
    predictions.write("results", "filled.xlsx")
  python:
  - |
    from hardattn import Transducer, evaluate, load_corpus, make_settings

    corpus = load_corpus("german-nouns")
    model = Transducer(make_settings(effort="quick")).fit(corpus.train, corpus.dev)
    model.save("nouns.safetensors")
    model = Transducer.load("nouns.safetensors")
  - |
    [result] = model.predict(["Haus"], ["N;DAT;PL"])
    print("".join(result.prediction))
    for position in result.alignment:
        print(position.symbol, [action.label for action in position.actions], position.predictions)

    answers = model.predict(corpus.dev.sources, corpus.dev.features)
    print(evaluate(answers, corpus.dev.targets))
  - |
    for answer in model.nbest(["Haus"], ["N;DAT;PL"], n=3)[0]:
        print("".join(answer.prediction), answer.log_prob, answer.certified)
    print(model.score(["Haus"], ["Häusern"], ["N;DAT;PL"]))
  - |
    from hardattn import Ensemble

    other = Transducer(make_settings(effort="quick", decoder="position")).fit(corpus.train)
    print(Ensemble([model, other]).predict(["Haus"], ["N;DAT;PL"])[0].prediction)
sh:
  README:
  - |
    make run    # install, train, and write the whole course as web pages: open results/report.html
    make lab    # open the notebooks: start at 00 to learn, or at 01 to upload your own file
  benchmarks:
  - |
    python -m venv phon && phon/bin/pip install phonetisaurus
    python -m venv peer && peer/bin/pip install torch && peer/bin/pip install --no-deps yoyodyne==0.5.27
    peer/bin/pip install lightning 'jsonargparse[signatures]<5' maxwell omegaconf rich torchmetrics wandb pyyaml
  - |
    python benchmarks/efforts.py --phonetisaurus phon --yoyodyne peer --plot docs/efforts.png
  - |
    for name in fre dut hun; do
        python benchmarks/efforts.py --phonetisaurus phon --corpus sigmorphon2021/$name --efforts --rounds 3
    done
  - |
    python benchmarks/accuracy.py sigmorphon2021/{ady,gre,ice,ita,khm,lav,mlt_latn,rum,slv,wel_sw} \
        --decoders autoregressive position --seeds 0 1
    python benchmarks/accuracy.py sigmorphon2021/{arm_e,bul,dut,fre,geo,hbs_latn,hun,jpn_hira,kor,vie_hanoi} \
        --seeds 0 1 2
  - |
    names=$(echo conll2017/{arabic,english,finnish,georgian,german,hungarian,navajo,russian,spanish,turkish})
    for name in $names; do
        python benchmarks/accuracy.py $name/low
        python benchmarks/accuracy.py $name/medium --seeds 0 1 2
        python benchmarks/accuracy.py $name/high
    done
  - |
    python benchmarks/accuracy.py sigmorphon2021/fre conll2017/turkish/medium \
        --decoders autoregressive fixed position lstm --keep models
    python benchmarks/alignments.py
  - |
    python benchmarks/human_alignments.py FOLDER --rows plain prior prior+links
    python benchmarks/human_alignments.py FOLDER --rows prior --effort quick    # or best
    python benchmarks/fit_prior.py FOLDER
  - |
    python benchmarks/teaching.py --effort standard    # or quick, or best
  - |
    python benchmarks/training_speed.py sigmorphon2021/fre conll2017/german/medium --epochs 2
    python benchmarks/efficiency.py
  - |
    python benchmarks/search_speed.py sigmorphon2021/fre models/sigmorphon2021-fre-*
  - |
    python benchmarks/pipes.py
  - |
    python benchmarks/scaling.py
  - |
    python benchmarks/side_by_side.py
  - |
    python benchmarks/live_page.py --decoders autoregressive
    python benchmarks/live_page.py --effort quick
  - |
    python benchmarks/planted_typos.py
  command:
  - |
    hardattn train lexicon.tsv -o model.safetensors
    hardattn predict model.safetensors < words.txt > answers.tsv
    hardattn align model.safetensors pairs.tsv > aligned.tsv
  install:
  - |
    pip install .
    hardattn init my-notebooks
    jupyter lab my-notebooks
  - |
    conda env create -f environment.yml && conda activate hardattn
    jupyter lab notebooks
  notebooks:
  - |
    hardattn run 02 10 -p train_file nouns.xlsx -p input_file nouns.xlsx -p settings '{seed: 1}'
  - |
    papermill notebooks/02_train_autoregressive.ipynb out.ipynb \
        -r corpus cmudict -p full_training True -y 'settings: {seed: 1, lr: 0.004}'
  paradigms:
  - |
    hardattn train nouns.xlsx -o nouns.safetensors
    hardattn predict nouns.safetensors nouns.xlsx -o filled.xlsx
  pronounce:
  - |
    hardattn train data/cmudict/train.tsv --dev data/cmudict/dev.tsv --effort quick -o english.safetensors
  - |
    printf 'knight\nblorp\n' > words.txt
    hardattn predict english.safetensors < words.txt > answers.tsv
  - |
    hardattn predict english.safetensors words.txt --lexicon data/cmudict/train.tsv
  - |
    hardattn predict english.safetensors words.txt --nbest 3
  - |
    hardattn align english.safetensors data/cmudict/dev.tsv > aligned.tsv
  sweeps:
  - |
    dask scheduler --host HOST                                # on one machine
    dask worker tcp://HOST:8786 --nworkers 8 --nthreads 1     # on each machine, a worker per core
    hardattn sweep grid.yaml --scheduler tcp://HOST:8786
  treebanks:
  - |
    hardattn train train.conllu -o lemmas.safetensors
    hardattn predict lemmas.safetensors new.conllu > lemmatised.conllu
  - |
    hardattn train data/german-nouns/train.tsv --columns target,source,features -o lemmas.safetensors
