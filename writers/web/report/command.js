/* The options that give the page's present figures on the command line. */
/* global ReportState, Show */
/* exported commandOf */
'use strict';

/** @param {string} word */
function quoteForShell(word) {
    return /^[\w.:-]+$/.test(word) ? word : `'${word.replace(/'/g, `'\\''`)}'`;
}

/**
 * --from and --to cut every timeline, and the page only those with the window's buckets. So the
 * command must leave out the inputs of the others. Null if one input is on both kinds.
 * @param {ReportState} state
 */
function inputsToLeaveOut(state) {
    const width = state.window?.width;
    const inputs = (/** @type {boolean} */ isCut) =>
        new Set(state.data.timelines.filter((timeline) => (timeline.width === width) === isCut)
                    .flatMap((timeline) => timeline.inputs));
    const [cut, others] = [inputs(true), width ? [...inputs(false)] : []];
    return others.some((name) => cut.has(name)) ? null : others;
}

/**
 * @param {ReportState} state
 * @returns {{words: string, flags: string}} both empty if nothing is chosen
 */
function commandOf(state) {
    const {bounds, data} = state;
    const flags = [];
    if (bounds) flags.push(`--from ${Show.seconds(bounds.from)}s --to ${Show.seconds(bounds.to)}s`);
    const without = inputsToLeaveOut(state);
    let isPossible = without !== null;
    if (data.metrics.length > 0 && !state.sums.isApart) {
        const {table, thread, choices} = state;
        const pattern = `^${choices.thread.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}$`;
        if (table.key !== data.defaultMetric) flags.push(`--metric ${quoteForShell(table.key)}`);
        if (thread >= 0) flags.push(`--thread ${quoteForShell(pattern)}`);
        if (table.withIdle && (flags.length > 0 || state.showsIdle))
            flags.push(`--idle ${state.showsIdle ? 'show' : 'hide'}`);
        if (thread === 0 || (thread > 0 && choices.thread === ReportState.OTHERS))
            isPossible = false;
    }
    if (!isPossible) return {words: 'No command gives just this view.', flags: ''};
    const except = without?.length ? `, without ${without.join(', ')}` : '';
    return {
        words: flags.length > 0 ? `On the command line${except}: ` : '',
        flags: flags.join(' ')
    };
}
