/* A llama.cpp program that knows nothing of isokern. It reads a prompt from its input.
 *
 *     logits MODEL THREADS hash TOKENS BATCH...   hashes the logits of the first tokens, once for
 *                                                 each size of batch
 *     logits MODEL THREADS write TOKENS           continues the prompt, greedily */
#include <inttypes.h>
#include <llama.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TOKENS = 2048, MOST_BYTES = 4 * MOST_TOKENS };

static _Noreturn void fail(const char *why) {
    fprintf(stderr, "logits: %s\n", why);
    exit(1);
}

static void log_errors(enum ggml_log_level level, const char *text, void *unused) {
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

static int32_t read_count(const char *text) {
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > MOST_TOKENS)
        fail("a count must be from 1 to 2048");
    return (int32_t)count;
}

/* Runs tokens [first, end), and keeps the logits of each. */
static void decode(struct llama_context *ctx, const llama_token *tokens, int32_t first,
                   int32_t end) {
    struct llama_batch_ext *batch = llama_batch_ext_init(ctx);
    for (llama_pos i = first; i < end; i++) {
        const int32_t place = llama_batch_ext_add_token(batch, 0, tokens[i]);
        llama_batch_ext_set_pos(batch, place, &i);
        llama_batch_ext_set_output_logits(batch, place, true);
    }
    if (llama_process(ctx, LLAMA_PROCESS_TYPE_DECODE, batch) != 0)
        fail("the model failed");
    llama_batch_ext_free(batch);
}

/* FNV-1a, a word at a time. */
static uint32_t hash_logits(struct llama_context *ctx, const llama_token *tokens, int32_t count,
                            int32_t batch, int32_t vocabulary) {
    uint64_t hash = 0xcbf29ce484222325;
    llama_memory_clear(llama_get_memory(ctx), true);
    for (int32_t i = 0; i < count; i++) {
        if (i % batch == 0)
            decode(ctx, tokens, i, i + batch < count ? i + batch : count);
        const float *logits = llama_get_logits_ith(ctx, i % batch);
        for (int32_t word = 0; word < vocabulary; word++) {
            uint32_t bits;
            memcpy(&bits, &logits[word], sizeof bits);
            hash = (hash ^ bits) * 0x100000001b3;
        }
    }
    return (uint32_t)(hash >> 32);
}

static void write_on(struct llama_context *ctx, const struct llama_vocab *vocab,
                     llama_token *tokens, int32_t count, int32_t more) {
    for (int32_t done = 0; more > 0 && count < MOST_TOKENS; more--, done = count++) {
        decode(ctx, tokens, done, count);
        const float *logits = llama_get_logits_ith(ctx, -1);
        llama_token best = 0;
        for (llama_token word = 1; word < llama_vocab_n_tokens(vocab); word++)
            best = logits[word] > logits[best] ? word : best;
        char piece[256];
        const int32_t length = llama_token_to_piece(vocab, best, piece, sizeof piece, 0, false);
        if (llama_vocab_is_eog(vocab, best) || length < 0)
            break;
        fwrite(piece, 1, length, stdout);
        tokens[count] = best;
    }
}

int main(int argc, char **argv) {
    if (argc < 5)
        fail("usage: logits MODEL THREADS hash TOKENS BATCH..., or logits MODEL THREADS write "
             "TOKENS");
    llama_log_set(log_errors, NULL);
    ggml_backend_load_all();
    struct llama_model *model = llama_model_load_from_file(argv[1], llama_model_default_params());
    struct llama_context_params settings = llama_context_default_params();
    settings.n_ctx = MOST_TOKENS;
    settings.n_threads = settings.n_threads_batch = read_count(argv[2]);
    struct llama_context *ctx = model ? llama_init_from_model(model, settings) : NULL;
    if (!ctx)
        fail("cannot load the model");

    static char prompt[MOST_BYTES];
    static llama_token tokens[MOST_BYTES + 1];
    const struct llama_vocab *vocab = llama_model_get_vocab(model);
    const int32_t bytes = (int32_t)fread(prompt, 1, sizeof prompt, stdin),
                  wanted = read_count(argv[4]);
    const int32_t count = llama_tokenize(vocab, prompt, bytes, tokens, MOST_BYTES + 1, true, true);
    const bool writes = strcmp(argv[3], "write") == 0;
    if (count < (writes ? 1 : wanted))
        fail("the prompt is too short");
    if (writes)
        write_on(ctx, vocab, tokens, count, wanted);
    for (int32_t i = 5; i < argc; i++)
        printf("%s%08" PRIx32, i > 5 ? " " : "",
               hash_logits(ctx, tokens, wanted, read_count(argv[i]), llama_vocab_n_tokens(vocab)));
    putchar('\n');
    llama_free(ctx);
    llama_model_free(model);
}
