// A server can echo anything in `code`, even a key. So a code is passed on only if it is made of these words.
const WORDS = new Set(
  `abort aborted above access account allowed api argument arguments auth authentication authorization available bad balance
  billing blocked budget busy call calls cancelled capacity client concurrency concurrent conflict connection content context
  contract credit credits deadline decommissioned denied dependency deployment disabled down enforced enforcement engine entity
  error exceeded exception exhausted expired failed failure filter forbidden format found function gateway generation hard
  image input insufficient internal invalid is json key large length limit limited long malformed many max missing model no not
  organization other out output overloaded parameter payload payment permission policy precondition project prompt provider
  quota ramp range rate reached ready request requests required resource response schema server service signature slow spend
  stream string system thought throttled throttling timeout token tokens too tool unauthenticated unauthorized unavailable
  unexpected unknown unprocessable unrecognized unsupported upstream usage use validate validation value violation window`.split(
    /\s+/,
  ),
);
const WORD_BOUNDARY = /[_.-]|(?<=[a-z])(?=[A-Z])/;
const NUMERIC = /^\d{3,4}$/;
const MAX_CODE_LENGTH = 64;

export function isSafeCode(code: string): boolean {
  if (code.length > MAX_CODE_LENGTH) return false;
  return NUMERIC.test(code) || code.split(WORD_BOUNDARY).every((word) => WORDS.has(word.toLowerCase()));
}
