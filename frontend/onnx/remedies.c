#include "frontend/onnx/remedies.h"

#include "frontend/onnx/node_reader.h"

static const struct {
    const char *operators, *remedy;
} remedies[] = {
    {"RandomNormal RandomNormalLike RandomUniform RandomUniformLike StatelessRandomUniformV2",
     "export the model without its random layers, such as those for augmentation"},
    {"PartitionedCall StatefulPartitionedCall",
     "tf2onnx left a layer unconverted, such as a grouped convolution; replace that layer"},
    {"BeamSearch DecoderAttention DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention "
     "GreedySearch GroupQueryAttention PagedAttention Sampling TensorScatter WhisperBeamSearch",
     GROWING_CACHE_REMEDY},
    {"BiasSoftmax FusedMatMulActivation NhwcConv NhwcFusedConv PackedAttention "
     "PackedMultiHeadAttention RemovePadding RestorePadding",
     "ONNX Runtime's optimizer made it, so give the model as it was before"},
    {"NonZero Compress Unique",
     "the size of its result depends on the data, but hardware has fixed sizes; multiply by a mask "
     "instead, or end the network before it"},
    {"NonMaxSuppression", "end the network before it, and choose among the boxes in software"},
    {"TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor",
     "decision trees have no layers to build; train a linear model or an MLP instead"},
    {"SVMClassifier SVMRegressor",
     "train a LinearSVC, a LinearSVR or an MLP instead, which are exported as linear layers"},
    {"CategoryMapper DictVectorizer OneHotEncoder StringNormalizer TfIdfVectorizer Tokenizer",
     "encode categories and text in software, and export the rest of the pipeline"},
    {"StreamingDataflowPartition GenericPartition",
     "it refers to another file; give the model as it was before it was partitioned"},
};

const char *remedy_for(const Onnx__NodeProto *node) {
    const char *domain = text_or_empty(node->domain);
    // The weights are in blocks whose size the file does not state.
    if (g_str_equal(domain, "com.microsoft.nchwc"))
        return "ONNX Runtime laid it out for one processor; save the optimized model at the level "
               "ORT_ENABLE_EXTENDED, or give the model as it was before";
    if (g_str_has_prefix(domain, "finn.custom_op.fpgadataflow"))
        return "it is one of FINN's hardware layers; give the model from before "
               "step_convert_to_hw, such as the streamlined one";
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++)
        if (word_index(remedies[i].operators, node->op_type) >= 0)
            return remedies[i].remedy;
    return "end the network before it, or replace it";
}
