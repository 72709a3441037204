// Brings the constants of a layer's nodes into the form of the epilogue's formulas.
#include "export/shared/epilogue/record.h"
#include "export/shared/epilogue/settings.h"
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/pool.h"
#include "ir/ops/product.h"

bool epilogue_can_rescale(const Node *node) {
    bool sums = node->op == &conv_operator || node->op == &product_operator ||
                node->op == &affine_operator ||
                (node->op == &pool_operator && ((const Pool *)node->params)->kind == POOL_SUM);
    return sums && !node->inputs[0]->format.is_floating;
}

bool epilogue_can_combine(const Node *node) {
    return node->op == &elementwise_operator || node->op == &affine_operator;
}

// For a rescale that is given its node's input less `input_offset`.
static RescaleRecord rescale_record(const Node *node, int channel, Wide input_offset) {
    const ChannelRescale *rescale = &node->rescale.channels[channel];
    RescaleRecord record = {.multiplier = rescale->multiplier,
                            .offset = rescale->offset + input_offset * rescale->multiplier,
                            .shift = rescale->shift,
                            .low = rescale->low,
                            .high_gap = (1 << node->format.bits) - 1 - rescale->high};
    Rounding rounding = node->rescale.rounding;
    if (!rounding_is_offset(rounding)) {
        record.zero = rescale->zero;
        return record;
    }
    Wide one = (Wide)1 << rescale->shift;
    record.offset += rescale->zero * one;
    if (rounding == ROUND_HALF_UP)
        record.offset += one / 2;
    else if (rounding == ROUND_CEIL)
        record.offset += one - 1;
    return record;
}

// Sets the terms and the result. What depends on neither input goes into the result's offset.
static void set_elementwise(const Epilogue *epilogue, int channel, ChannelRecord *record) {
    const Node *node = epilogue->combined;
    const Elementwise *params = node->params;
    const Term *chained = &params->terms[epilogue->chained_input];
    const Term *operand = &params->terms[1 - epilogue->chained_input];
    Wide x_gain = chained->multiplier[channel];
    Wide x_offset = chained->offset[channel];
    Wide b_gain = operand->multiplier[channel];
    Wide b_offset = operand->offset[channel];
    if (params->combine == COMBINE_ADD) {
        record->terms = (TermsRecord){.factor = x_gain, .gain = b_gain};
        record->result = rescale_record(node, channel, x_offset + b_offset);
    } else if (params->combine == COMBINE_MUL) {
        record->terms = (TermsRecord){
            .product = x_gain * b_gain, .factor = x_gain * b_offset, .gain = x_offset * b_gain};
        record->result = rescale_record(node, channel, x_offset * b_offset);
    } else {
        // A minimum is minus the maximum of the negated terms.
        int sign = params->combine == COMBINE_MAX ? 1 : -1;
        record->terms = (TermsRecord){
            .factor = sign * x_gain, .gain = -sign * b_gain, .lead = sign * (x_offset - b_offset)};
        record->result = rescale_record(node, channel, x_offset);
        record->result.multiplier *= sign;
    }
}

ChannelRecord channel_record(const Epilogue *epilogue, int channel) {
    Wide sum_offset = epilogue->sum_offsets[channel];
    ChannelRecord record = {.is_used = 1, .sum = {.multiplier = 1, .offset = sum_offset}};
    if (epilogue->rescaled)
        record.sum = rescale_record(epilogue->rescaled, channel, sum_offset);
    if (epilogue->combined && epilogue->combined->op == &elementwise_operator) {
        set_elementwise(epilogue, channel, &record);
    } else if (epilogue->combined) {
        record.terms.factor = 1;
        record.result = rescale_record(epilogue->combined, channel, 0);
    }
    return record;
}
