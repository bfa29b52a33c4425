import type { imageDimensionsFromData } from 'image-dimensions';
import type { Family } from './families.js';
import { loadOptional } from './load.js';
import { isFields, type Fields } from './shapes.js';

interface Size {
  width: number;
  height: number;
}

/** For an image behind a URL or a file id. */
const USUAL_SIZE: Size = { width: 1024, height: 768 };
/** A JPEG gives its size after its metadata, which can be long. */
const HEADER_BASE64_LENGTH = 256 * 1024;

/** A PDF, audio or video, whose pages or length only the provider knows. */
const ATTACHMENT_TOKENS = 1500;
const ATTACHMENT_TYPE = /^(input_)?(audio|file|video|document)(_url)?$/;
const TEXT_FORMAT = /^(text\/|(txt|md|csv|html)$)/;

/** `data` is bytes, base64 or a data URL. */
function imageSize(data: unknown): Size | undefined {
  if (typeof data === 'string' && !/^(https?|gs|s3):/i.test(data)) {
    const start = data.startsWith('data:') ? data.indexOf(',') + 1 : 0;
    return imageSize(Buffer.from(data.slice(start, start + HEADER_BASE64_LENGTH), 'base64'));
  }
  if (!(data instanceof Uint8Array)) return undefined;
  const library = loadOptional<{ imageDimensionsFromData: typeof imageDimensionsFromData }>('image-dimensions');
  try {
    const size = library?.imageDimensionsFromData(data.subarray(0, HEADER_BASE64_LENGTH));
    return size?.width && size.height ? size : undefined;
  } catch {
    // The provider will say what is wrong with it.
    return undefined;
  }
}

function tiles({ width, height }: Size, side: number, scale = 1): number {
  return Math.ceil(Math.round(width * scale) / side) * Math.ceil(Math.round(height * scale) / side);
}

/** The providers' published formulas, after the scaling down that each applies. */
function imageTokens(style: Family['images'], size = USUAL_SIZE, lowDetail = false): number {
  const long = Math.max(size.width, size.height);
  const short = Math.min(size.width, size.height);
  switch (style) {
    case 'tiles':
      return lowDetail ? 85 : 85 + 170 * tiles(size, 512, Math.min(1, 2048 / long, 768 / short));
    case 'patches':
      return Math.ceil(Math.min(1536, tiles(size, 32)) * 1.62);
    case 'gemini':
      return 258 * tiles(size, 768, Math.min(1, 3072 / long));
    case 'area':
      return Math.ceil(Math.min(1600, (long * short * Math.min(1, 1568 / long) ** 2) / 750));
  }
}

/** The cost of a part that is an image or an attachment, in any format. Nothing for any other part. */
export function mediaTokens(part: Fields, style: Family['images']): number | undefined {
  const image = part.image_url ?? part.imageUrl ?? part.image;
  const blob = part.inlineData ?? part.inline_data ?? part.fileData;
  const holder = [image, blob, part.document, part.video, part.audio].find(isFields) ?? part;
  const source = isFields(holder.source) ? holder.source : holder;
  const data = source.data ?? source.bytes ?? source.url ?? image;
  const type = String(part.type);
  const format = String(holder.mimeType ?? holder.mime_type ?? holder.mediaType ?? holder.format);
  if (image || type === 'image' || type === 'input_image' || format.startsWith('image')) {
    return imageTokens(style, imageSize(data), holder.detail === 'low');
  }
  // Anthropic's and Cohere's documents can be plain text, to be counted as such.
  if (source.type === 'text' || source.type === 'content' || isFields(data)) return undefined;
  if (!blob && !ATTACHMENT_TYPE.test(type) && (holder === part || holder === source)) return undefined;
  if (!TEXT_FORMAT.test(format)) return ATTACHMENT_TOKENS;
  if (typeof data === 'string') return Buffer.byteLength(data, 'base64') / 4;
  return data instanceof Uint8Array ? data.length / 4 : ATTACHMENT_TOKENS;
}
