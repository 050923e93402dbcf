from ghostroom_shared.contracts.enquiries import Enquiry, Result


class LibraryRequest(Enquiry):
    pass


class LibraryResult(Result):
    pass
