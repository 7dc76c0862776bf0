// The numbers that went into one of a rule's tests. The reader tells only which test failed, so
// its postfix code, as in docs/format.md, is run again to find the table entries that it used.

const VARIABLES = ["rise", "climb", "run", "range"];
const [CONSTANT, VARIABLE, DIVIDE, MODULO, SELECT, LOOK_UP] = [0, 1, 5, 6, 12, 13];
const BINARY = {
  2: (a, b) => a + b,
  3: (a, b) => a - b,
  4: (a, b) => a * b,
  7: (a, b) => Number(a < b),
  8: (a, b) => Number(a <= b),
  9: (a, b) => Number(a === b),
  10: Math.min,
  11: Math.max,
};

const clamped = (items, index) => items[Math.min(Math.max(index, 1), items.length) - 1];

/** Such as ["rise 2", "run 3", "shadow(2, 1) = 4"], for the `values` of VARIABLES. */
export function testNumbers({ code }, tables, values) {
  const uses = (number) => code.some(([op, argument]) => op === VARIABLE && argument === number);
  const numbers = new Set(VARIABLES.flatMap((name, i) => (uses(i) ? [`${name} ${values[i]}`] : [])));
  const stack = [];
  for (const [op, argument] of code) {
    if (op === CONSTANT) stack.push(argument);
    else if (op === VARIABLE) stack.push(values[argument]);
    else if (op === DIVIDE) stack.push(Math.floor(stack.pop() / argument));
    else if (op === MODULO) stack.push(((stack.pop() % argument) + argument) % argument);
    else {
      const [first, second] = stack.splice(-2);
      if (op === SELECT) stack.push(stack.pop() ? first : second);
      else if (op !== LOOK_UP) stack.push(BINARY[op](first, second));
      else {
        const { name, rows, indices } = tables[argument];
        stack.push(clamped(clamped(rows, first), second));
        numbers.add(`${name}(${[first, second].slice(0, indices).join(", ")}) = ${stack.at(-1)}`);
      }
    }
  }
  return [...numbers];
}
