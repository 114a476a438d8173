/* Folds JDK and library frames into their application caller, as model/view/folding.c does. */
/* global FLAME_CATEGORY */
/* exported FlameFolding */
'use strict';

/** It follows from a tree's shape alone, so it is kept when only the weights change. */
class FlameFolding {
    /** @param {FlameData} data */
    constructor(data) {
        const {parents, symbols, kinds, names} = this.data = data;
        const isFolded = FlameFolding.mark(data);
        /** By node: the node of the folded tree that gets its weight. */
        this.places = new Int32Array(parents.length);
        this.parents = [0];
        this.symbols = [symbols[0]];
        this.kinds = [0];
        /** @type {Map<number, number>} nodes of the folded tree, by parent and symbol */
        const children = new Map();
        for (let node = 1; node < parents.length; node++) {
            /** @type {number} */
            const parent = this.places[parents[node]];
            this.places[node] = parent;
            if (isFolded[node]) continue;
            const key = parent * names.length + symbols[node];
            const place = children.get(key) ?? this.parents.length;
            this.places[node] = place;
            children.set(key, place);
            this.parents[place] = parent;
            this.symbols[place] = symbols[node];
            this.kinds[place] |= kinds?.[node] ?? 0;
        }
    }

    /**
     * By node: 1 if it is folded.
     * @param {FlameData} data
     */
    static mark({parents, symbols, categories, mergedSymbol}) {
        const {application, marker, failed, merged} = FLAME_CATEGORY;
        const staying = 1 << application | 1 << marker | 1 << failed | 1 << merged;
        const hasApplication = new Uint8Array(parents.length);
        const isFolded = new Uint8Array(parents.length);
        for (let node = 1; node < parents.length; node++) {
            const category = categories[symbols[node]];
            // Merged frames may hold the application frame that a leaf belongs to.
            const mayOwn = category === application || symbols[node] === mergedSymbol;
            hasApplication[node] = hasApplication[parents[node]] | Number(mayOwn);
            isFolded[node] = hasApplication[parents[node]] & ~(staying >> category);
        }
        return isFolded;
    }

    /**
     * Whether folding would change anything.
     * @param {FlameData} data
     */
    static isPossible(data) {
        return !data.isReversed && FlameFolding.mark(data).includes(1);
    }

    /**
     * @param {FlameData} data of the shape that this was made from
     * @returns {FlameData}
     */
    apply(data) {
        const {parents, symbols, kinds, places} = this;
        /** @param {ArrayLike<number>} weights */
        const move = (weights) => {
            const moved = new Float64Array(parents.length);
            for (let node = 0; node < places.length; node++) moved[places[node]] += weights[node];
            return moved;
        };
        const [self, before] = [move(data.self), data.before && move(data.before)];
        return {...data, parents, symbols, kinds, self, before, totals: undefined, isFolded: true};
    }
}
