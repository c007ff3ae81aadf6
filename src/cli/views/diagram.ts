import type { StepOutline } from '../../client/client.ts';

interface Node extends StepOutline {
  /** Not the step's name, which could be one of Mermaid's keywords. */
  readonly id: string;
}

export function diagramOf(steps: readonly StepOutline[]): string {
  const nodes = steps.map((step, index) => ({ ...step, id: `step${index}` }));
  const stages = [...new Set(nodes.map(({ stage }) => stage))].map((stage) =>
    nodes.filter((node) => node.stage === stage),
  );
  const pivot = nodes.find((node) => node.pastPivot);
  const path = stages.flatMap((stage) => [
    ...(pivot && stage.includes(pivot) ? ['pivot{{"pivot: no way back"}}'] : []),
    stage.map(({ id }) => id).join(' & '),
  ]);
  const lines = [...declarationsOf(nodes, 0), ['started([started])', ...path, 'completed([completed])'].join(' --> ')];
  return ['flowchart TD', ...indented(lines)].join('\n');
}

/** A nested saga is a box around its steps. */
function declarationsOf(nodes: readonly Node[], depth: number): string[] {
  return nodes.flatMap((node) => {
    const saga = node.within[depth];
    if (saga === undefined) return `${node.id}["${labelOf(node)}"]`;
    const members = nodes.filter(({ within }) => within[depth] === saga);
    if (members[0] !== node) return [];
    const inside = indented(declarationsOf(members, depth + 1));
    return [`subgraph ${node.id}_${depth}["${escaped(saga)}"]`, ...inside, 'end'];
  });
}

function labelOf({ name, kind, service, compensable }: Node): string {
  const owner = { call: service, remote: 'remote', event: 'waits for an event' }[kind];
  const remarks = [owner, compensable && 'compensable'].filter(Boolean).join(', ');
  return [name, remarks].filter(Boolean).map(escaped).join('<br>');
}

function escaped(text: string): string {
  return text.replace(/[^\w ,.-]/gu, (character) => `#${character.codePointAt(0)};`);
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
