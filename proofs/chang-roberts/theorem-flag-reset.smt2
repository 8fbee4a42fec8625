; Theorem flag-reset for chang-roberts, on FIFO links: at every end no participant flag is set. The
; clauses that it assumes are proved in lemma-fifo.smt2. Each obligation asks for a counterexample,
; so unsat proves it, for every n >= 1.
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
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun sent (Int) Int) ; how many messages p has sent: the length of link p's log
(declare-fun delivered (Int) Int) ; how many messages link p has delivered
(declare-fun is_elected (Int Int) Bool) ; entry i of link p's log, from 0, is an ELECTED
(declare-fun value (Int Int) Int) ; the id in entry i of link p's log
(declare-fun begun () Bool) ; ghost: some process has taken a step
(declare-fun front () Int) ; ghost: the link that the champion was last put on
(declare-fun announced () Bool) ; ghost: the champion is an ELECTED
(declare-fun best () Int) ; ghost: the id in the champion

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; With nothing in flight, no process is a participant.
(define-fun no_flag_left ((p Int)) Bool (=> (process p) (not (participant p))))
; A process has sent something just when it is a participant or knows the leader.
(define-fun active ((p Int)) Bool
  (=> (process p) (= (> (sent p) 0) (or (participant p) (has_leader p)))))
; A process that knows the leader is no participant.
(define-fun cleared ((p Int)) Bool (=> (and (process p) (has_leader p)) (not (participant p))))
; The champion is the last entry of the front link.
(define-fun champion () Bool
  (=> begun
      (and (process front) (> (sent front) 0) (= (is_elected front (- (sent front) 1)) announced)
           (= (value front (- (sent front) 1)) best))))
; The champion is at least the id of each process that has sent something.
(define-fun awake ((p Int)) Bool (=> (and (process p) (> (sent p) 0)) (and begun (<= (id p) best))))
; The champion is in flight until the announcement has gone all the way round.
(define-fun alive () Bool
  (=> begun (or (< (delivered front) (sent front)) (and announced (= front (- n 1))))))
; Just those know the leader whom the announcement has passed.
(define-fun knows ((p Int)) Bool (=> (process p) (= (has_leader p) (and announced (<= p front)))))
; Nothing is in flight.
(define-fun quiet ((p Int)) Bool (=> (process p) (= (delivered p) (sent p))))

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

; ---- In any state in which these clauses hold and nothing is in flight
(push 1)
(assert (forall ((p Int)) (active p)))
(assert (forall ((p Int)) (cleared p)))
(assert champion)
(assert (forall ((p Int)) (awake p)))
(assert alive)
(assert (forall ((p Int)) (knows p)))
(assert (forall ((p Int)) (quiet p)))

(echo "no_flag_left holds: expect unsat")
(push 1)
(assert (not (no_flag_left p)))
(check-sat)
(pop 1)
(pop 1)
