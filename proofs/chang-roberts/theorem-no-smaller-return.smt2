; Theorem no-smaller-return for chang-roberts, on any links: no id but the largest comes back to its
; owner. The clauses that it assumes are proved in lemma-any-links.smt2. Each obligation asks for a
; counterexample, so unsat proves it, for every n >= 1.
;
; Written by `python -m checker prove`. Run it with `z3 FILE` or `cvc5 --incremental FILE`.
; Positions are 0 to n-1, with the largest id at 0, and link p is the one out of position p. A name
; that ends in .next is a value after the step.
;
(set-logic UFLIA)

; ---- The ring, the state, a step, and the rules as read from the handlers
(declare-fun n () Int) ; the number of processes
; p is a position in the ring
(define-fun process ((p Int)) Bool (and (<= 0 p) (< p n)))
(declare-fun id (Int) Int) ; the id of the process at position p
(declare-fun pos (Int) Int) ; the position of the process whose id is v
; the largest id, which is at position 0
(define-fun max_id () Int (id 0))
; some process has the id v
(define-fun is_id ((v Int)) Bool (and (process (pos v)) (= (id (pos v)) v)))
; the position before p
(define-fun before ((p Int)) Int (ite (= p 0) (- n 1) (- p 1)))
(declare-fun actor () Int) ; the position of the process that takes the step
; the actor's id
(define-fun me () Int (id actor))
; the link into the actor
(define-fun inlink () Int (before actor))
(declare-fun on_start () Bool) ; the step is a start, and not a delivery
(declare-fun x () Int) ; the id in the message that is delivered
(declare-fun x_elected () Bool) ; that message is an ELECTED
; ELECTION(x) arrives
(define-fun on_election () Bool (and (not on_start) (not x_elected)))
; ELECTED(x) arrives
(define-fun on_elected () Bool (and (not on_start) x_elected))
(declare-fun out_count () Int) ; how many messages the step sends
(declare-fun out_elected (Int) Bool) ; the step's message i, from 0, is an ELECTED
(declare-fun out_id (Int) Int) ; the id in the step's message i
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun new_participant () Bool) ; the actor's new participant
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun new_has_leader () Bool) ; the actor's new has_leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun new_leader () Int) ; the actor's new leader
(declare-fun sent_election (Int Int) Bool) ; p has at some time sent ELECTION(v)
(declare-fun sent_elected (Int Int) Bool) ; p has at some time sent ELECTED(v)
; a process starts, or gets a message that can come
(define-fun step () Bool
  (and (process actor)
       (or on_start (ite x_elected (sent_elected inlink x) (sent_election inlink x)))))
; the step follows the rule start
(define-fun rule.start () Bool
  (and on_start (not (participant actor)) (not (has_leader actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule forward
(define-fun rule.forward () Bool
  (and on_election (> x me) new_participant (= new_has_leader (has_leader actor))
       (= new_leader (leader actor)) (= out_count 1) (not (out_elected 0)) (= (out_id 0) x)))
; the step follows the rule replace
(define-fun rule.replace () Bool
  (and on_election (< x me) (not (participant actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule discard
(define-fun rule.discard () Bool
  (and on_election (< x me) (participant actor) (= new_participant (participant actor))
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 0)))
; the step follows the rule win
(define-fun rule.win () Bool
  (and on_election (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 1)
       (out_elected 0) (= (out_id 0) me)))
; the step follows the rule relay
(define-fun rule.relay () Bool
  (and on_elected (distinct x me) (not new_participant) new_has_leader (= new_leader x)
       (= out_count 1) (out_elected 0) (= (out_id 0) x)))
; the step follows the rule finish
(define-fun rule.finish () Bool
  (and on_elected (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 0)))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; A process that receives its own id as a candidate has the largest id.
(define-fun only_largest_returns () Bool (=> (and on_election (= x me)) (= me max_id)))
; An ELECTION carries the id of a process between the largest id and the sender. So no smaller id
; ever gets past the largest.
(define-fun origin ((p Int) (v Int)) Bool
  (=> (and (process p) (sent_election p v)) (and (is_id v) (<= (pos v) p))))

; ---- Axioms
(assert some_process)
(assert (forall ((p Int)) (largest_first p)))
(assert (forall ((p Int)) (unique_ids p)))

; Arbitrary values, at which an obligation tries to make its formula false.
(declare-const p Int)
(declare-const q Int)
(declare-const i Int)
(declare-const j Int)
(declare-const v Int)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (v Int)) (origin p v)))
(assert step)

(echo "start satisfies only_largest_returns: expect unsat")
(push 1)
(assert rule.start)
(assert (not only_largest_returns))
(check-sat)
(pop 1)

(echo "forward satisfies only_largest_returns: expect unsat")
(push 1)
(assert rule.forward)
(assert (not only_largest_returns))
(check-sat)
(pop 1)

(echo "replace satisfies only_largest_returns: expect unsat")
(push 1)
(assert rule.replace)
(assert (not only_largest_returns))
(check-sat)
(pop 1)

(echo "discard satisfies only_largest_returns: expect unsat")
(push 1)
(assert rule.discard)
(assert (not only_largest_returns))
(check-sat)
(pop 1)

(echo "win satisfies only_largest_returns: expect unsat")
(push 1)
(assert rule.win)
(assert (not only_largest_returns))
(check-sat)
(pop 1)

(echo "relay satisfies only_largest_returns: expect unsat")
(push 1)
(assert rule.relay)
(assert (not only_largest_returns))
(check-sat)
(pop 1)

(echo "finish satisfies only_largest_returns: expect unsat")
(push 1)
(assert rule.finish)
(assert (not only_largest_returns))
(check-sat)
(pop 1)
(pop 1)
