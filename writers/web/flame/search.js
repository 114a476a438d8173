/* Searching a flame graph. */
/* global FlameLabels */
/* exported flameSearch */
'use strict';

/**
 * Text that occurs in a name matches as it stands, and any other is a regular expression.
 * @param {string[]} names
 * @param {string} search "(?i)" before it ignores case
 * @returns {{matches: Uint8Array, isValid: boolean}} `matches` goes by symbol
 */
function flameMatches(names, search) {
    const flags = search.startsWith('(?i)') ? 'i' : '';
    const text = flags ? search.slice(4) : search;
    const literal = RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), flags);
    /** @type {(pattern: RegExp) => Uint8Array} */
    const match = (pattern) => Uint8Array.from(names, (name) => Number(pattern.test(name)));
    // Control characters are shown as their pictures.
    if (/[\u2400-\u2421\ufffd]/.test(text)) names = names.map(FlameLabels.printable);
    const matches = match(literal);
    try {
        return {matches: matches.includes(1) ? matches : match(RegExp(text, flags)), isValid: true};
    } catch {
        return {matches, isValid: false};
    }
}

/**
 * @param {FlameTree} tree
 * @param {string} search
 * @returns {{matches: Uint8Array, share: number, text: string}} the share is from 0 to 1
 */
function flameSearch(tree, search) {
    const {matches, isValid} = flameMatches(tree.data.names, search);
    const {sum, unknown, hasUnknown} = tree.weigh(matches);
    const percent = (/** @type {number} */ weight) => `${FlameLabels.fixed(tree.percent(weight))}%`;
    let text = `Matched${isValid ? '' : ' as plain text'}: `;
    if (tree.data.before)
        text += FlameLabels.changes(tree, sum)[0].replace('Total: ', '');
    else
        text += `${percent(sum.total)} (${FlameLabels.rounded(sum.total, tree.data)})`;
    if (hasUnknown && tree.data.before)
        text += ', and perhaps more in merged frames';
    else if (hasUnknown)
        text += `, and up to ${percent(unknown)} more${
            tree.hasNegatives ? ' or less' : ''} in merged frames`;
    return {matches, share: tree.percent(sum.total) / 100, text};
}
