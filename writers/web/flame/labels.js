/* What a flame graph's boxes say, as in render/flame/labels.c. */
/* exported FlameLabels */
'use strict';

const FlameLabels = (() => {
    const LONGEST_LABEL = 8192;
    const FIRST_WIDE_CHARACTER = 0x2e80;
    const LEAST_OF_CLASS = 5;
    /** @type {[number, string][]} */
    const TIMES = [[1, 'ns'], [1e3, 'µs'], [1e6, 'ms'], [1e9, 's']];
    /** @type {[number, string][]} */
    const SIZES =
        [[1, 'B'], [2 ** 10, 'KiB'], [2 ** 20, 'MiB'], [2 ** 30, 'GiB'], [2 ** 40, 'TiB']];

    /**
     * Control characters become their Unicode pictures.
     * @param {string} text
     */
    function printable(text) {
        return text.replace(/[^ -~\u00a0-\ufffd]/g, (character) => {
            const code = character.charCodeAt(0);
            return String.fromCharCode(code < 32 ? 0x2400 + code : code === 127 ? 0x2421 : 0xfffd);
        });
    }

    /**
     * Where the last part of a qualified name starts, or 0 if it has only one.
     * @param {string} name
     * @param {boolean} atSlashes
     */
    function lastPart(name, atSlashes) {
        for (let at = name.length; at > 1; at--) {
            const c = name[at - 1];
            if (c === '.' || (c === '/' && atSlashes) || (c === ':' && name[at - 2] === ':'))
                return at;
        }
        return 0;
    }

    /**
     * The length of "libc.so.6." in "libc.so.6.memcpy", or 0.
     * @param {string} name
     */
    function libraryLength(name) {
        return /^[^.]*\.(\d[^.]*\.)*(so|dll|dylib)\.(\d[^.]*(\.|$))*/.exec(name)?.[0].length ?? 0;
    }

    /**
     * Offsets in `package.Class.method(parameters)`. Those of parts that it lacks are 0.
     * @param {string} name
     */
    function split(name) {
        name = name.slice(0, LONGEST_LABEL);
        const qualified = name.split('(', 1)[0];
        const method = lastPart(qualified, false);
        if (method === 0 || /^\[| /.test(qualified) || /^(\d|so$|$)/.test(qualified.slice(method)))
            return {owner: 0, method: 0, end: name.length};
        const prefix = name.slice(0, method - (name[method - 1] === ':' ? 2 : 1));
        let owner = lastPart(prefix, true);
        if (owner > 0 && /\d/.test(prefix.charAt(owner)))
            owner = lastPart(prefix.slice(0, owner - 1), true);
        owner = Math.max(owner, libraryLength(name.slice(0, method)));
        return {owner, method, end: qualified.length};
    }

    /**
     * A number that the methods of a Java package share, or else those of a class.
     * @param {string} name
     * @param {boolean} isJava
     */
    function hash(name, isJava) {
        const {owner, method, end} = split(name);
        const [first, last] =
            isJava && owner > 0 ? [0, owner] : [owner, method > owner ? method : end];
        let value = 2166136261;
        for (let i = first; i < last; i++) {
            const code = name.charCodeAt(i);
            if (code >= 32 && code < 127) value = Math.imul(value ^ code, 16777619);
        }
        return value >>> 16;
    }

    /**
     * The monospace columns that a text needs.
     * @param {string} text
     */
    function columns(text) {
        if (!/[^ -~]/.test(text)) return text.length;
        let count = 0;
        for (const character of text)
            count += character.charCodeAt(0) >= FIRST_WIDE_CHARACTER ? 2 : 1;
        return count;
    }

    /**
     * @param {string} text
     * @param {number} room in columns
     */
    function cut(text, room) {
        if (columns(text) <= room) return text;
        let kept = '';
        for (const character of text) {
            room -= columns(character);
            if (room < 1) break;
            kept += character;
        }
        return kept + '…';
    }

    /**
     * A name that has lost its package, its parameters and its class in turn, until it fits.
     * @param {string} name
     * @param {number} room in columns
     */
    function label(name, room) {
        const {owner, method, end} = split(name);
        name = name.slice(0, LONGEST_LABEL);
        const whole = [name, name.slice(owner), name.slice(owner, end)];
        const tail = name.slice(method, end);
        const left = room - columns(tail);
        return whole.find((text) => columns(text) <= room) ??
            (left >= LEAST_OF_CLASS ? cut(name.slice(owner, method), left) : '') + cut(tail, room);
    }

    /**
     * "16,735" or "2.5"
     * @param {number} value
     * @param {number} [decimals] how many of its digits follow the point
     */
    function exact(value, decimals = 0) {
        const digits = Math.abs(value).toFixed(0).padStart(decimals + 1, '0');
        const point = digits.length - decimals;
        const fraction = `.${digits.slice(point)}`.replace(/\.?0*$/, '');
        const grouped = digits.slice(0, point).replace(/\B(?=(\d{3})+$)/g, ',');
        return (value < 0 ? '-' : '') + grouped + fraction;
    }

    /**
     * A weight with its unit, exactly.
     * @param {number} value
     * @param {FlameUnit} data
     */
    function counted(value, data) {
        return `${exact(value, data.decimals)} ${printable(data.unit)}`.trimEnd();
    }

    /**
     * @param {number} value
     * @param {[number, string][]} steps
     */
    function scaled(value, steps) {
        const isReached = (/** @type {number} */ size, /** @type {number} */ i) =>
            i === 0 || Math.abs(value) >= size - steps[i - 1][0] / 2;
        const [size, name] = steps.filter(([size], i) => isReached(size, i)).pop() ?? steps[0];
        const amount = value / size;
        const isWhole = size === 1 || Math.abs(amount) >= 99.95;
        return `${isWhole ? exact(amount) : amount.toPrecision(3)} ${name}`;
    }

    /**
     * As sm_format_duration.
     * @param {number} nanos
     */
    function duration(nanos) {
        const size = Math.abs(nanos);
        if (size < 119.5e9) return nanos === 0 ? '0 s' : scaled(nanos, TIMES);
        const [step, large, small] = size < 3599.5e9 ? [1e9, 'min', 's'] : [60e9, 'h', 'min'];
        const count = Math.round(size / step);
        const rest = count % 60 ? ` ${count % 60} ${small}` : '';
        return `${nanos < 0 ? '-' : ''}${exact(Math.floor(count / 60))} ${large}${rest}`;
    }

    /**
     * A weight for people, as sm_metric_format gives it: "16,735 samples", "31.0 MiB", "6.47 s".
     * @param {number} value
     * @param {FlameUnit} data
     */
    function rounded(value, data) {
        const real = value / 10 ** (data.decimals ?? 0);
        const thousands =
            ['nanoseconds', 'microseconds', 'milliseconds', 'seconds'].indexOf(data.unit);
        if (thousands >= 0) return duration(real * 1000 ** thousands);
        if (data.unit === 'bytes') return scaled(real, SIZES);
        if (data.unit === 'count') return exact(value, data.decimals);
        return counted(value, data).replace(/^1 samples$/, '1 sample');
    }

    /**
     * A tie goes to the even digit, as it does in C.
     * @param {number} value
     * @param {number} [digits] after the point
     */
    function fixed(value, digits = 2) {
        const isTie = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
        const half = 10 ** digits / 2;
        return (isTie ? Math.round(value * half) / half : value).toFixed(digits);
    }

    /** @param {number} value */
    function signed(value) {
        return (value <= -0.005 ? '-' : '+') + fixed(Math.abs(value));
    }

    /**
     * @param {number} before
     * @param {number} after
     */
    function ratio(before, after) {
        if (!before || !after) return after ? 'new' : before ? 'removed' : '-';
        const times = after / before;
        return `${fixed(times, times >= 100 ? 0 : times >= 0.1 ? 2 : 3)}×`;
    }

    /**
     * A figure of a comparison: "12.3%", "1,204 samples", "3.10 MiB/s".
     * @param {number} value
     * @param {FlameScales} scales
     */
    function figure(value, {basis, unit}) {
        const size = Math.abs(value);
        if (basis !== 'share') {
            const decimals = size < 10 ? 2 : size < 100 ? 1 : 0;
            const amount = rounded(Math.round(value * 10 ** decimals), {unit, decimals});
            return basis === 'per-second' ? `${amount}/s` : amount;
        }
        if (value === 0 || value === 100) return `${value}%`;
        if (value > 0 && value < 100 && (value < 0.005 || value >= 99.995))
            return value < 1 ? '<0.01%' : '>99.99%';
        return `${fixed(value, size < 0.995 || (value >= 99.9 && value < 100) ? 2 : 1)}%`;
    }

    /**
     * "10.0% → 20.0%, +10.00 points, 2.00× (100 samples → 220 samples)"
     * @param {FlameTree} tree
     * @param {number} rawBefore
     * @param {number} rawAfter
     */
    function comparison({data, scales}, rawBefore, rawAfter) {
        const [before, after] = [rawBefore * scales.before, rawAfter * scales.after];
        if (!before && !after) return 'none';
        const size = Math.abs(after - before);
        const sign = size < 1e-9 ? '' : after < before ? '-' : '+';
        const change = scales.basis === 'share' ? `${fixed(size)} points` : figure(size, scales);
        const measured = `${counted(rawBefore, scales.baseline)} → ${counted(rawAfter, data)}`;
        return `${figure(before, scales)} → ${figure(after, scales)}, ${sign}${change}, ` +
            `${ratio(before, after)} (${measured})`;
    }

    /**
     * flamegraph.pl's tooltip, then for a differential graph how the weights changed.
     * @param {FlameTree} tree
     * @param {FlameFrame} frame
     */
    function title(tree, frame) {
        const isWhole = frame === tree.root && !tree.hasNegatives;
        const share = isWhole ? '100' : fixed(tree.percent(frame.total));
        const start = `${tree.name(frame)} (${counted(frame.total, tree.data)}, ${share}%`;
        if (!tree.data.before) return `${start})`;
        return `${start}; ${signed(tree.change(frame))}%)\n${changes(tree, frame).join('\n')}`;
    }

    /**
     * @param {FlameTree} tree
     * @param {FlameFrame} frame
     */
    function changes(tree, frame) {
        return [
            `Total: ${comparison(tree, frame.totalBefore, frame.total)}`,
            `Self: ${comparison(tree, frame.selfBefore, frame.self)}`,
        ];
    }

    return {
        printable,
        libraryLength,
        hash,
        columns,
        cut,
        label,
        exact,
        rounded,
        fixed,
        ratio,
        title,
        changes
    };
})();
