import { FunctionTerm, NumericTerm, OperatorTerm, ParentheticalTerm, StringTerm } from "./dice-terms.mjs";

/** Split `text` at each of `separators` outside brackets. The result includes the separators. */
function splitTopLevel(text, separators) {
  const tokens = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number("([".includes(character)) - Number(")]".includes(character));
    if (!depth && separators.includes(character)) tokens.push(character, "");
    else tokens[tokens.length - 1] += character;
  }
  if (depth) throw new SyntaxError(`Unbalanced brackets in "${text}"`);
  return tokens.map((token) => token.trim()).filter(Boolean);
}

function parseOperand(text) {
  const [, body, flavor] = text.match(/^(.*?)(?:\[([^\]]+)\])?$/s);
  const options = flavor ? { flavor } : {};
  if (/^\d*\.?\d+$/.test(body)) return new NumericTerm({ number: body, options });
  const dieMatch = body.match(/^(\d*)d(\d+)([a-z][a-z\d<>=]*)?$/i);
  if (dieMatch) {
    const modifiers = dieMatch[3]?.match(/[a-z]+[^a-z]*/gi) ?? [];
    return new CONFIG.Dice.terms.d({
      number: Number(dieMatch[1] || 1),
      faces: Number(dieMatch[2]),
      modifiers,
      options,
    });
  }
  const [, fn, inner] = body.match(/^([a-z]*)\((.*)\)$/is) ?? [];
  if (fn)
    return new FunctionTerm({
      fn,
      terms: splitTopLevel(inner, ",").filter((token) => token !== ","),
      options,
    });
  if (inner) return new ParentheticalTerm({ term: inner, options });
  if (/[\s(){}]/.test(body)) throw new SyntaxError(`Cannot parse "${text}"`);
  return new StringTerm({ term: body, options });
}

/** Parse `formula` into terms. Consecutive signs collapse, so `1d20 + -2` becomes `1d20 - 2`. */
export function parseFormula(formula) {
  const terms = [];
  let operators = "";
  for (const token of splitTopLevel(formula, "+-*/%")) {
    if ("+-*/%".includes(token)) {
      operators += token;
      continue;
    }
    if (!(terms.length ? /^[*/%]?[+-]*$/ : /^[+-]*$/).test(operators))
      throw new SyntaxError(`Cannot parse "${formula}"`);
    const isNegative = operators.split("-").length % 2 === 0;
    const isAdditive = terms.length && /^[+-]/.test(operators);
    let term = parseOperand(token);
    if (isAdditive) terms.push(new OperatorTerm({ operator: isNegative ? "-" : "+" }));
    else if (terms.length) terms.push(new OperatorTerm({ operator: operators[0] }));
    if (isNegative && !isAdditive) {
      if (term instanceof NumericTerm) term.number *= -1;
      else term = new ParentheticalTerm({ term: `${term.formula} * -1` });
    }
    terms.push(term);
    operators = "";
  }
  if (operators) throw new SyntaxError(`"${formula}" ends in an operator`);
  return terms;
}
