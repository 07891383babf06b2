// Deferred target tasks. tomte_link.h describes their two moments from libomptarget's side.
#pragma once

#include "state/dependence.h"
#include "state/team.h"
#include "task/device_work.h"

// What a front end knows of a target task's body.
enum target_body {
  BODY_ONLY_SUBMITS, // it hands one construct to libomptarget, and does nothing else
  BODY_OPAQUE,       // compiled code, of which libomptarget's front end may state the same later
};

// Makes a new task a target task for `device`, which is -1 for the default one. With hidden
// helpers off it stays an ordinary task.
void target_mark(struct task *task, int64_t device, enum target_body body);

// As a task with TASK_ASYNCHRONOUS is submitted by its parent.
void target_note_kinship(struct task *task, const struct task *parent,
                         struct dependence_list dependences);

// Makes it an ordinary task again, before its submission.
void target_unmark(struct task *task);
// At the completion of a task with TASK_ASYNCHRONOUS.
void target_release_device_work(struct task *task);

// Whether the task's body is known to return as soon as its work is with a device. Once true, it
// stays so.
bool target_only_submits(const struct task *task);

void target_hold(struct task *task);
void target_submitted(struct task *task, ticket work);
void target_completed(struct task *task);

// Waits for the children of an initial task for as long as any target or pool task is under way.
void target_drain(struct thread *thread);
