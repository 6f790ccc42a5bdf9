/* What became of a call that was offered to oneDNN. This header needs no oneDNN. */
#ifndef IK_ONEDNN_ANSWER_H
#define IK_ONEDNN_ANSWER_H

#include <stdbool.h>

/* Zeroed, it stands for a call that was not offered. */
typedef struct ik_onednn_answer {
    bool served;   /* if not, nothing has been written */
    char text[96]; /* the name of oneDNN's kernel, or why it declined */
} ik_onednn_answer;

#endif
