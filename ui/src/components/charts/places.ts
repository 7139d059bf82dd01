// Finding one of a figure's data from the pointer or an arrow key.

export interface Place {
  left: number;
  top: number;
}

function cheapest(places: readonly Place[], cost: (place: Place) => number): number | undefined {
  let best: number | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const [index, place] of places.entries()) {
    const own = cost(place);
    if (own < least) [best, least] = [index, own];
  }
  return best;
}

export function nearestPlace(places: readonly Place[], pointer: Place, along?: "x" | "y") {
  const [wide, high] = [along === "y" ? 0.001 : 1, along === "x" ? 0.001 : 1];
  return cheapest(places, ({ left, top }) =>
    Math.hypot((left - pointer.left) * wide, (top - pointer.top) * high),
  );
}

/** The place in the next row or column that way, or undefined at the edge. */
export function nextPlace(places: readonly Place[], from: Place, arrowKey: string) {
  const way = arrowKey === "ArrowLeft" || arrowKey === "ArrowUp" ? -1 : 1;
  const level = arrowKey === "ArrowLeft" || arrowKey === "ArrowRight";
  return cheapest(places, ({ left, top }) => {
    const [dx, dy] = [left - from.left, top - from.top];
    const [along, across] = level ? [dx * way, dy] : [dy * way, dx];
    return along > 0 ? along * 1e6 + Math.abs(across) : Number.POSITIVE_INFINITY;
  });
}
